/* Chooses an engine by name. */
#include "gpu/engine/engines.h"

#include <string.h>

#include "gpu/engine/jit/jit.h"

static struct dpvm_engine *jit(void)
{
#ifdef DPVM_HAS_JIT
    return dpvm_jit_engine();
#else
    return NULL;
#endif
}

struct dpvm_engine *dpvm_engine_find(const char *name, const char **why)
{
    if (!name)
        return jit() ? jit() : &dpvm_interpreter;
    if (strcmp(name, "interp") == 0)
        return &dpvm_interpreter;

    if (strcmp(name, "jit") == 0) {
        *why = "this gaston was built without LLVM, so its only engine is interp; install llvm-dev "
               "and build again";
        return jit();
    }
    *why = "the engines are jit and interp";
    return NULL;
}

/* Chooses an engine by name. */
#include "gpu/engine/engines.h"

#include <string.h>

#include "gpu/device/launch.h"

struct dpvm_engine *dpvm_engine_find(const char *name, const char **why)
{
    if (!name || strcmp(name, "interp") == 0)
        return &dpvm_interpreter;

    *why = "the only engine is interp";
    return NULL;
}

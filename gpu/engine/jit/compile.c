/* The compiler, from end to end. */
#include <stdlib.h>

#include "gpu/engine/jit/emit.h"
#include "gpu/engine/jit/lift.h"

enum {
    MOST_LIVE_NODES = 8000 /* LLVM takes some seconds for as many */
};

/* Returns false if the program is too large, or has something that the JIT does not know. */
static bool lift(struct jit_ir *ir, struct jit_lifter *lifter)
{
    if (setjmp(ir->give_up))
        return false;
    if (!jit_outline(&lifter->outline, ir->program))
        return false;

    lifter->ir = ir;
    jit_lift(lifter);
    return true;
}

static bool build_ir(struct jit_ir *ir)
{
    struct jit_lifter *lifter = calloc(1, sizeof *lifter);
    if (!lifter)
        return false;

    bool lifted = lift(ir, lifter);
    for (uint32_t i = 0; i < lifter->outline.count; i++)
        free(lifter->loops[i].guesses);
    free(lifter);

    if (!lifted || jit_find_live(ir) > MOST_LIVE_NODES)
        return false;
    jit_find_raw_nans(ir);
    jit_find_saved(ir);
    return true;
}

struct jit_code jit_compile(const struct dpvm_program *program, const struct jit_variant *variant)
{
    struct jit_ir ir = {.program = program, .variant = variant};
    struct jit_code code = {0};

    if (jit_ir_create(&ir) && build_ir(&ir)) {
        LLVMContextRef context = LLVMContextCreate();
        LLVMModuleRef module = LLVMModuleCreateWithNameInContext("kernel", context);

        if (jit_emit(&ir, module))
            code = jit_make_code(module);
        code.saved_bytes = ir.saved_bytes;
        LLVMDisposeModule(module);
        LLVMContextDispose(context);
    }
    jit_ir_destroy(&ir);
    return code;
}

/*
 * Finds the values that outlive a barrier. At a barrier the function returns, to be called for the
 * next warp, so these get a home in the warp's memory: stored where they are made, and loaded where
 * they are used. The barriers cut the text into eras; a value is saved if it is used in another.
 */
#include "gpu/engine/jit/ir.h"

static void use(struct jit_node *node, uint32_t era)
{
    if (node->op == JIT_OFFSET)
        use(node->operands[0], era);
    else if (!jit_floats(node) && node->era != era)
        node->saved = true;
}

static void find_uses(const struct jit_block *block, uint32_t era)
{
    for (struct jit_node *node = block->first; node < block->end; node++)
        if (node->live && !jit_floats(node) && node->op != JIT_PHI)
            for (uint32_t i = 0; i < node->operand_count; i++)
                use(node->operands[i], era);

    if (block->ending == JIT_BRANCH)
        use(block->condition, era);

    /* A phi's operand is used at the end of the block that it comes from. */
    if (block->ending == JIT_JUMP)
        for (struct jit_node *node = block->next[0]->first; node < block->next[0]->end; node++)
            if (node->live && node->op == JIT_PHI)
                use(node->operands[block->edge], era);
}

static void give_homes(struct jit_ir *ir, enum jit_shape shape, uint32_t words)
{
    uint32_t start = offsetof(struct jit_warp, memory) + ir->program->private_bytes * DPVM_LANES;

    FOR_EACH_NODE (node, ir) {
        if (node->saved && node->shape == shape) {
            node->home = start + ir->saved_bytes;
            ir->saved_bytes += words * JIT_WORD_BYTES;
        }
    }
}

void jit_find_saved(struct jit_ir *ir)
{
    uint32_t era = 0;

    for (const struct jit_block *block = ir->first_block; block; block = block->following) {
        era += block->after_barrier;
        for (struct jit_node *node = block->first; node < block->end; node++)
            node->era = era;
        find_uses(block, era);
    }

    /* The widest first, which keeps them aligned. */
    give_homes(ir, JIT_VARYING, DPVM_LANES);
    give_homes(ir, JIT_STEPPED, DPVM_LANES / ir->variant->width);
    give_homes(ir, JIT_UNIFORM, 1);
}

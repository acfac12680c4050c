/* Emits the function: its entry, its blocks, and the branches between them. */
#include "gpu/engine/jit/emit.h"

#include <stdlib.h>
#include <string.h>

#include "gpu/device/alu.h"

enum {
    LONG_ODDS = 100,
    LONGEST_RUN = 16, /* varying nodes; in a longer one, the CPU could not overlap the parts */
};

static void call_alu(struct jit_emitter *e, const struct jit_node *node)
{
    LLVMValueRef arguments[DPVM_OPERANDS + 1];

    for (uint32_t i = 0; i < DPVM_OPERANDS; i++)
        arguments[i] = emit_field(e, JIT_GROUP, jit_row_offset(JIT_ROW_DATA + i));
    arguments[DPVM_OPERANDS] = emit_word(e, node->shape == JIT_UNIFORM ? 1 : UINT32_MAX);

    for (uint32_t i = 0; i < node->operand_count; i++)
        emit_put_row(e, jit_row_offset(JIT_ROW_DATA + 1 + i), node->operands[i]);
    emit_call(e, (uintptr_t)dpvm_alu_for_host()->functions[node->op], arguments, DPVM_OPERANDS + 1);

    for (uint32_t part = 0; part < emit_part_count(e, node); part++)
        emit_define(e, node, part,
                    emit_get_row(e, jit_row_offset(JIT_ROW_DATA), part, node->shape));
}

static void call_unit(struct jit_emitter *e, const struct jit_node *node)
{
    LLVMValueRef arguments[] = {emit_field(e, JIT_GROUP, 0), emit_word(e, node->value),
                                emit_bits(e, node->operands[0], 0, JIT_UNIFORM)};

    emit_store(e, emit_field(e, JIT_WARP, 0),
               emit_field(e, JIT_GROUP, offsetof(struct jit_group, warp)));
    emit_call(e, (uintptr_t)node->unit, arguments, 3);
}

static void add_to_counter(struct jit_emitter *e, const struct jit_node *node)
{
    LLVMValueRef counter = emit_field(e, JIT_GROUP, node->value);
    LLVMValueRef amount = emit_bits(e, node->operands[0], 0, JIT_UNIFORM);

    amount = LLVMBuildZExt(e->builder, amount, e->wide, "");
    emit_store(e, LLVMBuildAdd(e->builder, emit_load(e, e->wide, counter), amount, ""), counter);
}

static LLVMValueRef read_stop_flag(struct jit_emitter *e)
{
    LLVMValueRef where = emit_field(e, JIT_LAUNCH, offsetof(struct dpvm_launch, stop));
    LLVMValueRef flag =
        emit_load(e, e->byte, emit_load_fixed(e, LLVMPointerType(e->byte, 0), where));

    LLVMSetVolatile(flag, true);
    return LLVMBuildZExt(e->builder, flag, e->word, "");
}

static LLVMValueRef compute(struct jit_emitter *e, const struct jit_node *node, uint32_t part)
{
    switch (node->op) {
    case JIT_PHI:
        return emit_record(e, node)->phis[part];
    case JIT_BALLOT ... JIT_HIGHEST:
        return emit_across_lanes(e, node, part);
    case JIT_STOPPED:
        return read_stop_flag(e);
    case JIT_LOAD:
        return emit_load_pattern(e, node, part);
    case JIT_GATHER:
        return emit_gather(e, node, part);
    case JIT_GET_ROW:
        return emit_get_row(e, node->value, part, node->shape);
    default:
        return emit_native(e, node, part);
    }
}

static void emit_node(struct jit_emitter *e, const struct jit_node *node)
{
    switch (node->op) {
    case JIT_PUT_ROW:
        emit_put_row(e, node->value, node->operands[0]);
        break;
    case JIT_STORE:
        for (uint32_t part = 0; part < e->parts; part++)
            emit_store_pattern(e, node, part);
        break;
    case JIT_CALL:
        call_unit(e, node);
        break;
    case JIT_COUNT:
        add_to_counter(e, node);
        break;
    case JIT_FENCE:
        LLVMBuildFence(e->builder, LLVMAtomicOrderingSequentiallyConsistent, false, "");
        break;
    default:
        if (node->op < DPVM_OPCODE_LIMIT && !jit_is_native(node))
            call_alu(e, node);
        else
            for (uint32_t part = 0; part < emit_part_count(e, node); part++)
                emit_define(e, node, part, compute(e, node, part));
    }
}

static bool is_needed(const struct jit_node *node)
{
    return node->live && !jit_floats(node);
}

/*
 * Emits a load or some arithmetic, and the arithmetic that follows it, for one part after another.
 * Only one part's temporary values are then in registers at a time. Returns the next node.
 */
static const struct jit_node *emit_run(struct jit_emitter *e, const struct jit_node *first)
{
    const struct jit_node *end = first + 1;
    int length = 1;

    for (; end < e->block->end && length < LONGEST_RUN; end++) {
        bool is_scalar_load = end->op == JIT_LOAD && end->shape == JIT_UNIFORM;
        if (is_needed(end) && !jit_is_native(end) && !is_scalar_load)
            break;
        length += is_needed(end) && end->shape == JIT_VARYING;
    }

    for (uint32_t part = 0; part < e->parts; part++)
        for (const struct jit_node *node = first; node < end; node++)
            if (is_needed(node) && part < emit_part_count(e, node))
                emit_define(e, node, part, compute(e, node, part));
    return end;
}

static void emit_jump(struct jit_emitter *e, const struct jit_block *block)
{
    const struct jit_block *target = block->next[0];
    LLVMBasicBlockRef here = LLVMGetInsertBlock(e->builder);

    for (const struct jit_node *node = target->first; node < target->end; node++) {
        if (!node->live || node->op != JIT_PHI)
            continue;
        for (uint32_t part = 0; part < emit_part_count(e, node); part++) {
            LLVMValueRef value = emit_passed_on(e, node, block->edge, part);
            LLVMAddIncoming(emit_record(e, node)->phis[part], &value, &here, 1);
        }
    }
    LLVMBuildBr(e->builder, e->blocks[target->number]);
}

static void emit_branch(struct jit_emitter *e, const struct jit_block *block)
{
    static const char WEIGHTS[] = "branch_weights";
    LLVMValueRef condition = emit_bits(e, block->condition, 0, JIT_UNIFORM);
    LLVMValueRef branch = LLVMBuildCondBr(
        e->builder, LLVMBuildICmp(e->builder, LLVMIntNE, condition, emit_word(e, 0), ""),
        e->blocks[block->next[0]->number], e->blocks[block->next[1]->number]);

    if (block->odds == JIT_EVEN)
        return;

    LLVMValueRef weights[] = {
        LLVMMDStringInContext(e->context, WEIGHTS, strlen(WEIGHTS)),
        emit_word(e, block->odds == JIT_LIKELY ? LONG_ODDS : 1),
        emit_word(e, block->odds == JIT_LIKELY ? 1 : LONG_ODDS),
    };
    LLVMSetMetadata(branch, LLVMGetMDKindIDInContext(e->context, "prof", strlen("prof")),
                    LLVMMDNodeInContext(e->context, weights, 3));
}

static void emit_block(struct jit_emitter *e, const struct jit_block *block)
{
    e->block = block;
    LLVMPositionBuilderAtEnd(e->builder, e->blocks[block->number]);
    for (const struct jit_node *node = block->first; node < block->end;) {
        if (!is_needed(node))
            node++;
        else if (jit_is_native(node) || node->op == JIT_LOAD)
            node = emit_run(e, node);
        else
            emit_node(e, node++);
    }

    if (block->ending == JIT_JUMP)
        emit_jump(e, block);
    else if (block->ending == JIT_BRANCH)
        emit_branch(e, block);
    else
        LLVMBuildRet(e->builder, emit_word(e, block->outcome));
}

/* Makes a block with its phis, so that jumps to it can be emitted before it is. */
static void declare_block(struct jit_emitter *e, const struct jit_block *block)
{
    e->blocks[block->number] = LLVMAppendBasicBlockInContext(e->context, e->function, "");
    LLVMPositionBuilderAtEnd(e->builder, e->blocks[block->number]);

    for (const struct jit_node *node = block->first; node < block->end; node++)
        if (node->live && node->op == JIT_PHI)
            for (uint32_t part = 0; part < emit_part_count(e, node); part++)
                emit_record(e, node)->phis[part] =
                    LLVMBuildPhi(e->builder, emit_type(e, node->shape), "");
}

/* Goes to the start, or to just after the barrier at which the warp last returned. */
static void emit_entry(struct jit_emitter *e)
{
    LLVMPositionBuilderAtEnd(e->builder, LLVMGetEntryBasicBlock(e->function));

    LLVMValueRef resume =
        emit_load(e, e->word, emit_field(e, JIT_WARP, offsetof(struct jit_warp, resume)));
    LLVMValueRef choice = LLVMBuildSwitch(e->builder, resume, e->blocks[0], e->ir->barrier_count);
    for (const struct jit_block *block = e->ir->first_block; block; block = block->following)
        if (block->ending == JIT_SUSPEND)
            LLVMAddCase(choice, emit_word(e, block->outcome & JIT_RESUME_BITS),
                        e->blocks[block->next[0]->number]);
}

static void add_attribute(struct jit_emitter *e, LLVMAttributeIndex index, const char *name,
                          uint64_t value)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));

    LLVMAddAttributeAtIndex(e->function, index, LLVMCreateEnumAttribute(e->context, kind, value));
}

static void emit_function(struct jit_emitter *e)
{
    LLVMTypeRef parameters[JIT_PARAMETERS];

    for (int i = 0; i < JIT_PARAMETERS; i++)
        parameters[i] = LLVMPointerType(e->byte, 0);
    e->function = LLVMAddFunction(e->module, JIT_FUNCTION_NAME,
                                  LLVMFunctionType(e->word, parameters, JIT_PARAMETERS, false));
    add_attribute(e, LLVMAttributeFunctionIndex, "nounwind", 0);

    /* Scheduling for a particular CPU makes compiling slower, and running no faster. */
    LLVMAddTargetDependentFunctionAttr(e->function, "tune-cpu", "generic");

    /* Only with a frame pointer will LLVM align its spills; otherwise many cross a cache line. */
    LLVMAddTargetDependentFunctionAttr(e->function, "frame-pointer", "all");
    for (int i = 0; i < JIT_PARAMETERS; i++)
        add_attribute(e, 1 + i, "noalias", 0);

    LLVMAppendBasicBlockInContext(e->context, e->function, "entry");
    for (const struct jit_block *block = e->ir->first_block; block; block = block->following)
        declare_block(e, block);
    emit_entry(e);
    for (const struct jit_block *block = e->ir->first_block; block; block = block->following)
        emit_block(e, block);
}

bool jit_emit(const struct jit_ir *ir, LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct jit_emitter e = {
        .ir = ir,
        .width = ir->variant->width,
        .parts = DPVM_LANES / ir->variant->width,
        .context = context,
        .module = module,
        .builder = LLVMCreateBuilderInContext(context),
        .byte = LLVMInt8TypeInContext(context),
        .word = LLVMInt32TypeInContext(context),
        .wide = LLVMInt64TypeInContext(context),
        .vector = LLVMVectorType(LLVMInt32TypeInContext(context), ir->variant->width),
        .blocks = calloc(ir->block_count, sizeof(LLVMBasicBlockRef)),
        .emitted = calloc(ir->end - ir->nodes, sizeof(struct jit_emitted)),
    };
    bool has_memory = e.blocks && e.emitted;

    if (has_memory)
        emit_function(&e);
    LLVMDisposeBuilder(e.builder);
    free(e.blocks);
    free(e.emitted);
    return has_memory;
}

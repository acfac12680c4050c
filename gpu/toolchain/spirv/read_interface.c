/* How a shader meets the outside: its entry point, its group size, its inputs and other globals. */
#include "gpu/toolchain/spirv/reader.h"

struct global {
    struct global *next;
    uint32_t id;
    SpvStorageClass storage;
};

struct spv_interface {
    struct global *globals;
    struct global **last;
    const uint32_t *size_mode;     /* the instruction that gives the group's size, */
    const uint32_t *size_constant; /* and the one that overrides it */
};

void spv_start_interface(struct spv_reader *reader)
{
    reader->interface = ir_allocate(reader->ir, 1, sizeof *reader->interface);
    reader->interface->last = &reader->interface->globals;
}

static void read_entry_point(struct spv_reader *reader)
{
    uint32_t model = spv_word(reader, 1);

    if (model != SpvExecutionModelGLCompute)
        spv_unsupported(reader, "%s shaders are", spv_name_of(reader, "ExecutionModel", model));
    if (reader->entry_point)
        spv_unsupported(reader, "a module with more than one entry point is");
    reader->entry_point = spv_word(reader, 2);
}

static void read_execution_mode(struct spv_reader *reader)
{
    uint32_t mode = spv_word(reader, 2);

    if (mode == SpvExecutionModeLocalSize || mode == SpvExecutionModeLocalSizeId)
        reader->interface->size_mode = reader->now.words;
    else if (mode != SpvExecutionModeSubgroupUniformControlFlowKHR)
        spv_unsupported(reader, "the execution mode %s is",
                        spv_name_of(reader, "ExecutionMode", mode));
}

void spv_note_group_size(struct spv_reader *reader)
{
    reader->interface->size_constant = reader->now.words;
}

static void read_global(struct spv_reader *reader)
{
    struct global *global = ir_allocate(reader->ir, 1, sizeof *global);

    spv_declare_variable(reader);
    global->id = spv_word(reader, 2);
    global->storage = spv_word(reader, 3);
    *reader->interface->last = global;
    reader->interface->last = &global->next;
}

bool spv_read_interface(struct spv_reader *reader)
{
    switch (reader->now.opcode) {
    case SpvOpEntryPoint:
        read_entry_point(reader);
        return true;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        read_execution_mode(reader);
        return true;
    case SpvOpVariable:
        read_global(reader);
        return true;
    default:
        return false;
    }
}

static uint32_t group_side(struct spv_reader *reader, int axis)
{
    const struct spv_interface *interface = reader->interface;

    if (interface->size_constant) {
        spv_seek(reader, interface->size_constant);
        return spv_number(reader, 2, axis).bits;
    }
    if (!interface->size_mode)
        spv_malformed(reader, "a compute shader must give the size of its groups");

    spv_seek(reader, interface->size_mode);
    if (spv_word(reader, 2) == SpvExecutionModeLocalSizeId)
        return spv_constant_at(reader, 3 + axis);
    return spv_word(reader, 3 + axis);
}

static void set_group_size(struct spv_reader *reader)
{
    uint32_t *size = reader->ir->kernel.group_size;
    double threads = 1;

    for (int axis = 0; axis < 3; axis++) {
        size[axis] = group_side(reader, axis);
        threads *= size[axis];
    }
    if (threads < 1 || threads > DPVM_MAX_GROUP_THREADS)
        ir_fail(reader->ir, "a group must have from 1 to %d threads, and this one has %u x %u x %u",
                DPVM_MAX_GROUP_THREADS, size[0], size[1], size[2]);
}

static struct ir_value lane_mask(struct ir *ir, uint32_t built_in)
{
    switch (built_in) {
    case SpvBuiltInSubgroupEqMask:
        return OP(ir, SHL, ir_word(1), ir_special(DPVM_SPECIAL_LANE));
    case SpvBuiltInSubgroupLtMask:
    case SpvBuiltInSubgroupLeMask:
        return spv_lanes_below(ir, built_in == SpvBuiltInSubgroupLeMask);
    default:
        return OP(ir, NOT, spv_lanes_below(ir, built_in == SpvBuiltInSubgroupGtMask));
    }
}

/* Component i of a built-in input. */
static struct ir_value built_in_value(struct spv_reader *reader, uint32_t built_in, uint32_t i)
{
    const uint32_t *size = reader->ir->kernel.group_size;
    uint32_t axis = i % 3;

    switch (built_in) {
    case SpvBuiltInGlobalInvocationId:
        return ir_special(DPVM_SPECIAL_ID_X + axis);
    case SpvBuiltInLocalInvocationId:
        return size[axis] == 1 ? ir_word(0) : ir_special(DPVM_SPECIAL_THREAD_X + axis);
    case SpvBuiltInWorkgroupId:
        return ir_special(DPVM_SPECIAL_GROUP_X + axis);
    case SpvBuiltInNumWorkgroups:
        return ir_special(DPVM_SPECIAL_GROUPS_X + axis);
    case SpvBuiltInWorkgroupSize:
        return ir_word(size[axis]);
    case SpvBuiltInLocalInvocationIndex:
        return ir_special(DPVM_SPECIAL_INDEX);
    case SpvBuiltInSubgroupSize:
        return ir_word(DPVM_LANES);
    case SpvBuiltInNumSubgroups:
        return ir_word((size[0] * size[1] * size[2] + DPVM_LANES - 1) / DPVM_LANES);
    case SpvBuiltInSubgroupId:
        return ir_special(DPVM_SPECIAL_WARP);
    case SpvBuiltInSubgroupLocalInvocationId:
        return ir_special(DPVM_SPECIAL_LANE);
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return i == 0 ? lane_mask(reader->ir, built_in) : ir_word(0);
    default:
        spv_unsupported(reader, "the built-in %s is", spv_name_of(reader, "BuiltIn", built_in));
    }
}

static void place_input(struct spv_reader *reader, uint32_t id)
{
    struct spv_pointer *pointer = &spv_id(reader, id)->pointer;
    uint32_t built_in = spv_decoration(reader, id, SpvDecorationBuiltIn);
    uint32_t count = pointer->type->scalars;

    if (built_in == SPV_ABSENT || count == 0 || count > DPVM_COMPONENTS)
        spv_malformed(reader, "a compute shader has no inputs but the built-in ones");

    struct ir_value *inputs = ir_allocate(reader->ir, count, sizeof *inputs);
    for (uint32_t i = 0; i < count; i++)
        inputs[i] = built_in_value(reader, built_in, i);

    pointer->inputs = inputs;
    pointer->input_count = count;
    pointer->memory.is_read_only = true;
}

/* Shared memory starts as zeroes, which is the only initialiser that it may have. */
static void place_shared(struct spv_reader *reader, uint32_t id)
{
    struct spv_pointer *pointer = &spv_id(reader, id)->pointer;
    struct dpvm_builder *kernel = &reader->ir->kernel;

    if (spv_decoration(reader, pointer->type->id, SpvDecorationBlock) != SPV_ABSENT)
        spv_unsupported(reader, "shared blocks (GL_EXT_shared_memory_block) are");

    pointer->memory.kind = DPVM_OPERAND_SHARED;
    pointer->memory.offset = kernel->shared_bytes;
    kernel->shared_bytes += pointer->type->scalars * SPV_WORD;
    if (kernel->shared_bytes > DPVM_MAX_SHARED_BYTES)
        ir_fail(reader->ir,
                "with '%s', shared variables need more than the %d bytes that a group has",
                spv_name(reader, id), DPVM_MAX_SHARED_BYTES);
}

static void place(struct spv_reader *reader, const struct global *global)
{
    switch (global->storage) {
    case SpvStorageClassInput:
        place_input(reader, global->id);
        break;
    case SpvStorageClassWorkgroup:
        place_shared(reader, global->id);
        break;
    case SpvStorageClassPrivate:
        spv_place_private(reader, spv_id(reader, global->id));
        break;
    case SpvStorageClassUniform:
    case SpvStorageClassUniformConstant:
    case SpvStorageClassStorageBuffer:
        spv_place_resource(reader, global->id, global->storage);
        break;
    case SpvStorageClassPushConstant:
        break;
    default:
        spv_unsupported(reader, "the storage class %s is",
                        spv_name_of(reader, "StorageClass", global->storage));
    }
}

void spv_lay_out_interface(struct spv_reader *reader)
{
    const struct global *globals = reader->interface->globals;

    set_group_size(reader);

    /* First, so that they start at c0. */
    for (const struct global *each = globals; each; each = each->next)
        if (each->storage == SpvStorageClassPushConstant)
            spv_place_push_constants(reader, each->id);

    for (const struct global *each = globals; each; each = each->next)
        place(reader, each);
}

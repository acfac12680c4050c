/* Storage images, and textures. A texture is an input, so binding it sets how it is sampled. */
#include "gpu/toolchain/spirv/reader.h"

/* The optional operands that change the result. */
struct options {
    struct ir_value offset[2];
};

static struct spv_pointer image_at(struct spv_reader *reader, uint32_t at, unsigned kind)
{
    struct spv_pointer image = spv_id_at(reader, at, SPV_POINTER)->pointer;

    if (image.memory.kind != kind || image.is_slot_array)
        spv_malformed(reader, "Op%s needs %s", spv_name_of(reader, "Op", reader->now.opcode),
                      kind == DPVM_OPERAND_IMAGE ? "a storage image" : "a texture");
    return image;
}

static void check_level(struct spv_reader *reader, uint32_t at)
{
    if (!ir_same(spv_number(reader, at, 0), ir_word(0)))
        spv_unsupported(reader, "a mip level other than the constant 0 is");
}

static struct options read_options(struct spv_reader *reader, uint32_t at)
{
    const uint32_t offsets = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask;
    const uint32_t harmless =
        SpvImageOperandsMakeTexelAvailableMask | SpvImageOperandsMakeTexelVisibleMask |
        SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask |
        SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask;

    struct options options = {{ir_word(0), ir_word(0)}};
    uint32_t mask = at < reader->now.count ? spv_word(reader, at++) : 0;

    if (mask & SpvImageOperandsGradMask)
        spv_unsupported(reader, "textureGrad is");
    if (mask & SpvImageOperandsConstOffsetsMask)
        spv_unsupported(reader, "textureGatherOffsets is");
    if (mask & ~(SpvImageOperandsLodMask | offsets | harmless))
        spv_unsupported(reader, "the image operands %#x are", mask);

    if (mask & SpvImageOperandsLodMask)
        check_level(reader, at++);
    for (int axis = 0; axis < 2 && (mask & offsets); axis++)
        options.offset[axis] = spv_number(reader, at, axis);
    return options;
}

static struct ir_value *read_texel(struct ir *ir, unsigned opcode, struct spv_pointer image,
                                   const struct ir_value coordinates[2])
{
    image.address = coordinates[0];
    image.y = coordinates[1];

    struct ir_instruction *access = spv_access(ir, opcode, &image);
    for (int i = 0; i < DPVM_COMPONENTS; i++)
        access->results[i] = ir_new_register(ir, false);
    return access->results;
}

static void give(struct spv_reader *reader, const struct ir_value *values, uint32_t available)
{
    uint32_t count;
    struct ir_value *result = spv_result(reader, &count);

    for (uint32_t i = 0; i < count && i < available; i++)
        result[i] = values[i];
}

static void read_fetch(struct spv_reader *reader, unsigned opcode, unsigned kind)
{
    struct spv_pointer image = image_at(reader, 3, kind);
    struct options options = read_options(reader, 5);
    struct ir_value at[2];

    for (int axis = 0; axis < 2; axis++)
        at[axis] = OP(reader->ir, ADD_I, spv_number(reader, 4, axis), options.offset[axis]);
    give(reader, read_texel(reader->ir, opcode, image, at), DPVM_COMPONENTS);
}

static struct ir_value float_size(struct ir *ir, const struct spv_pointer *image, int axis)
{
    return OP(ir, CVT_F_I, spv_measure(ir, DPVM_OP_DIMS, image)->results[axis]);
}

static void read_sample(struct spv_reader *reader, bool is_projected)
{
    struct ir *ir = reader->ir;
    struct spv_pointer image = image_at(reader, 3, DPVM_OPERAND_INPUT);
    struct options options = read_options(reader, 5);
    struct ir_value at[2];

    for (int axis = 0; axis < 2; axis++) {
        at[axis] = spv_number(reader, 4, axis);
        if (is_projected)
            at[axis] = OP(ir, DIV_F, at[axis], spv_number(reader, 4, 2));
        if (!ir_same(options.offset[axis], ir_word(0))) {
            struct ir_value texels = OP(ir, CVT_F_I, options.offset[axis]);
            at[axis] = OP(ir, ADD_F, at[axis], OP(ir, DIV_F, texels, float_size(ir, &image, axis)));
        }
    }
    give(reader, read_texel(ir, DPVM_OP_SAMPLE, image, at), DPVM_COMPONENTS);
}

/* Samples the centres of the four texels that bilinear filtering would blend. */
static void read_gather(struct spv_reader *reader)
{
    static const int CORNERS[DPVM_COMPONENTS][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    struct ir *ir = reader->ir;
    struct spv_pointer image = image_at(reader, 3, DPVM_OPERAND_INPUT);
    uint32_t channel = spv_constant_at(reader, 5) % DPVM_COMPONENTS;
    struct options options = read_options(reader, 6);
    struct ir_value centres[2][2];
    struct ir_value gathered[DPVM_COMPONENTS];

    for (int axis = 0; axis < 2; axis++) {
        struct ir_value size = float_size(ir, &image, axis);
        struct ir_value texel = OP(ir, MAD_F, spv_number(reader, 4, axis), size, ir_float(-0.5F));

        texel = OP(ir, ADD_F, OP(ir, FLOOR_F, texel), OP(ir, CVT_F_I, options.offset[axis]));
        centres[axis][0] = OP(ir, DIV_F, OP(ir, ADD_F, texel, ir_float(0.5F)), size);
        centres[axis][1] = OP(ir, DIV_F, OP(ir, ADD_F, texel, ir_float(1.5F)), size);
    }

    for (int i = 0; i < DPVM_COMPONENTS; i++) {
        struct ir_value at[2] = {centres[0][CORNERS[i][0]], centres[1][CORNERS[i][1]]};
        gathered[i] = read_texel(ir, DPVM_OP_SAMPLE, image, at)[channel];
    }
    give(reader, gathered, DPVM_COMPONENTS);
}

/* The element of the storage image at `at`, whose coordinates follow it. */
static struct spv_pointer element_at(struct spv_reader *reader, uint32_t at)
{
    struct spv_pointer element = image_at(reader, at, DPVM_OPERAND_IMAGE);

    element.address = spv_number(reader, at + 1, 0);
    element.y = spv_number(reader, at + 1, 1);
    element.type = spv_id_at(reader, at + 1, SPV_VALUE)->type;
    element.type = spv_scalar_type(element.type, 0);
    return element;
}

static void read_write(struct spv_reader *reader)
{
    struct spv_pointer element = element_at(reader, 1);
    struct ir_instruction *store = spv_access(reader->ir, DPVM_OP_STORE_IMAGE, &element);

    read_options(reader, 4);
    for (uint32_t i = 0; i < DPVM_COMPONENTS; i++)
        store->sources[i] = i < spv_size_at(reader, 3) ? spv_number(reader, 3, i) : ir_word(0);
}

static const struct ir_value *dimensions(struct spv_reader *reader)
{
    bool is_texture = spv_id_at(reader, 3, SPV_POINTER)->pointer.memory.kind == DPVM_OPERAND_INPUT;
    struct spv_pointer image =
        image_at(reader, 3, is_texture ? DPVM_OPERAND_INPUT : DPVM_OPERAND_IMAGE);

    return spv_measure(reader->ir, DPVM_OP_DIMS, &image)->results;
}

static void read_size_of_level(struct spv_reader *reader)
{
    struct ir *ir = reader->ir;
    const struct ir_value *whole = dimensions(reader);
    struct ir_value level = spv_number(reader, 4, 0);
    struct ir_value size[2];

    for (int axis = 0; axis < 2; axis++)
        size[axis] = OP(ir, MAX_U, OP(ir, SHR_U, whole[axis], level), ir_word(1));
    give(reader, size, 2);
}

bool spv_read_image(struct spv_reader *reader)
{
    switch (reader->now.opcode) {
    case SpvOpImage:
    case SpvOpSampledImage:
        spv_set_pointer(reader, image_at(reader, 3, DPVM_OPERAND_INPUT));
        return true;
    case SpvOpImageTexelPointer:
        spv_set_pointer(reader, element_at(reader, 3));
        return true;
    case SpvOpImageRead:
        read_fetch(reader, DPVM_OP_LOAD_IMAGE, DPVM_OPERAND_IMAGE);
        return true;
    case SpvOpImageFetch:
        read_fetch(reader, DPVM_OP_FETCH, DPVM_OPERAND_INPUT);
        return true;
    case SpvOpImageWrite:
        read_write(reader);
        return true;
    case SpvOpImageSampleExplicitLod:
    case SpvOpImageSampleProjExplicitLod:
        read_sample(reader, reader->now.opcode == SpvOpImageSampleProjExplicitLod);
        return true;
    case SpvOpImageGather:
        read_gather(reader);
        return true;
    case SpvOpImageQuerySize:
        give(reader, dimensions(reader), 2);
        return true;
    case SpvOpImageQuerySizeLod:
        read_size_of_level(reader);
        return true;
    case SpvOpImageQueryLevels:
        give(reader, dimensions(reader) + 2, 1);
        return true;
    default:
        return false;
    }
}

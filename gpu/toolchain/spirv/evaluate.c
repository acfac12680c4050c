/*
 * Arithmetic on immediates, with the results that opcodes.def promises. An opcode that is missing
 * here is simply left for the device to compute.
 */
#include <math.h>
#include <string.h>

#include "gpu/toolchain/spirv/ir.h"

static const struct ir_value UNKNOWN = {.kind = IR_NONE};

#define CASE(NAME, result) \
    case DPVM_OP_##NAME:   \
        return result

static struct ir_value number(float value)
{
    return isnan(value) ? ir_word(DPVM_CANONICAL_NAN) : ir_float(value);
}

static struct ir_value to_integer(double value, double least, double most)
{
    return ir_word(isnan(value) ? 0 : (int64_t)fmin(fmax(value, least), most));
}

static float as_float(struct ir_value value)
{
    float result;
    memcpy(&result, &value.bits, sizeof result);
    return result;
}

static struct ir_value evaluate_floats(unsigned opcode, float a, float b, float c)
{
    switch (opcode) {
        CASE(ADD_F, number(a + b));
        CASE(SUB_F, number(a - b));
        CASE(MUL_F, number(a * b));
        CASE(MAD_F, number(fmaf(a, b, c)));
        CASE(DIV_F, number(a / b));
        CASE(RCP_F, number(1 / a));
        CASE(SQRT_F, number(sqrtf(a)));
        CASE(RSQRT_F, number(1 / sqrtf(a)));
        CASE(NEG_F, number(-a));
        CASE(ABS_F, number(fabsf(a)));
        CASE(FLOOR_F, number(floorf(a)));
        CASE(CEIL_F, number(ceilf(a)));
        CASE(TRUNC_F, number(truncf(a)));
        CASE(ROUND_F, number(rintf(a)));
        CASE(SAT_F, number(a > 0 ? fminf(a, 1) : 0));
        CASE(CVT_I_F, to_integer(a, INT32_MIN, INT32_MAX));
        CASE(CVT_U_F, to_integer(a, 0, UINT32_MAX));
        CASE(MIN_F, number(b < a || isnan(a) ? b : a));
        CASE(MAX_F, number(b > a || isnan(a) ? b : a));
        CASE(CMP_EQ_F, ir_bool(a == b));
        CASE(CMP_NE_F, ir_bool(a != b));
        CASE(CMP_LT_F, ir_bool(a < b));
        CASE(CMP_LE_F, ir_bool(a <= b));
        CASE(CMP_GT_F, ir_bool(a > b));
        CASE(CMP_GE_F, ir_bool(a >= b));
    default:
        return UNKNOWN;
    }
}

/* These take 64 bits, in which -2^31 / -1 does not overflow. */
static struct ir_value evaluate_signed(unsigned opcode, int64_t a, int64_t b)
{
    switch (opcode) {
        CASE(DIV_I, ir_word(b == 0 ? -1 : a / b));
        CASE(REM_I, ir_word(b == 0 ? a : a % b));
        CASE(MIN_I, ir_word(a < b ? a : b));
        CASE(MAX_I, ir_word(a > b ? a : b));
        CASE(SHR_I, ir_word(a >> (b & 31)));
        CASE(CMP_LT_I, ir_bool(a < b));
        CASE(CMP_LE_I, ir_bool(a <= b));
        CASE(CMP_GT_I, ir_bool(a > b));
        CASE(CMP_GE_I, ir_bool(a >= b));
        CASE(CVT_F_I, ir_float((float)a));
    default:
        return UNKNOWN;
    }
}

static struct ir_value evaluate_unsigned(unsigned opcode, uint32_t a, uint32_t b, uint32_t c)
{
    switch (opcode) {
        CASE(ADD_I, ir_word(a + b));
        CASE(SUB_I, ir_word(a - b));
        CASE(MUL_I, ir_word(a * b));
        CASE(NEG_I, ir_word(-a));
        CASE(DIV_U, ir_word(b == 0 ? UINT32_MAX : a / b));
        CASE(REM_U, ir_word(b == 0 ? a : a % b));
        CASE(MIN_U, ir_word(a < b ? a : b));
        CASE(MAX_U, ir_word(a > b ? a : b));
        CASE(AND, ir_word(a & b));
        CASE(OR, ir_word(a | b));
        CASE(XOR, ir_word(a ^ b));
        CASE(NOT, ir_word(~a));
        CASE(SHL, ir_word(a << (b & 31)));
        CASE(SHR_U, ir_word(a >> (b & 31)));
        CASE(SEL, ir_word(a ? b : c));
        CASE(CMP_EQ_I, ir_bool(a == b));
        CASE(CMP_NE_I, ir_bool(a != b));
        CASE(CMP_LT_U, ir_bool(a < b));
        CASE(CMP_LE_U, ir_bool(a <= b));
        CASE(CMP_GT_U, ir_bool(a > b));
        CASE(CMP_GE_U, ir_bool(a >= b));
        CASE(NOT_P, ir_bool(!a));
        CASE(AND_P, ir_bool(a && b));
        CASE(OR_P, ir_bool(a || b));
        CASE(XOR_P, ir_bool(a != b));
        CASE(CVT_F_U, ir_float((float)a));
    default:
        return UNKNOWN;
    }
}

struct ir_value ir_evaluate(unsigned opcode, const struct ir_value sources[3])
{
    for (int i = 0; i < 3; i++)
        if (sources[i].kind != IR_NONE && sources[i].kind != IR_IMMEDIATE)
            return UNKNOWN;

    struct ir_value a = sources[0];
    struct ir_value b = sources[1];
    struct ir_value c = sources[2];

    struct ir_value result = evaluate_unsigned(opcode, a.bits, b.bits, c.bits);
    if (!result.kind)
        result = evaluate_signed(opcode, (int32_t)a.bits, (int32_t)b.bits);
    if (!result.kind)
        result = evaluate_floats(opcode, as_float(a), as_float(b), as_float(c));
    return result;
}

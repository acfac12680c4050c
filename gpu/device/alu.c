/*
 * Turns each row of alu.def into a loop over lanes, which the C compiler turns into the host's
 * vector instructions. This is SIMT: every lane computes, and the mask decides which results stay.
 */
#include "gpu/device/alu.h"

#include "gpu/device/special.h"

#ifdef __AVX2__
#define THIS_ALU dpvm_alu_avx2
#else
#define THIS_ALU dpvm_alu_sse2
#endif

#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
static const _Alignas(64) uint32_t LANE_BIT[DPVM_LANES] = {
    FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28),
};

static inline uint32_t reverse_bits(uint32_t bits)
{
    bits = (bits & 0x55555555) << 1 | (bits >> 1 & 0x55555555);
    bits = (bits & 0x33333333) << 2 | (bits >> 2 & 0x33333333);
    bits = (bits & 0x0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f);
    return __builtin_bswap32(bits);
}

typedef uint32_t lane_function(union dpvm_word a, union dpvm_word b, union dpvm_word c);

__attribute__((always_inline)) static inline void
run_lanes(lane_function *compute, struct dpvm_row *d, const struct dpvm_row *a,
          const struct dpvm_row *b, const struct dpvm_row *c, uint32_t lanes)
{
#ifdef __AVX2__
    if (!lanes)
        return;

#pragma omp simd /* no lane depends on another */
    for (int lane = 0; lane < DPVM_LANES; lane++) {
        uint32_t result = compute(a->lane[lane], b->lane[lane], c->lane[lane]);
        uint32_t keep = (lanes & LANE_BIT[lane]) ? 0 : UINT32_MAX;
        d->lane[lane].u = (d->lane[lane].u & keep) | (result & ~keep);
    }
#else
    /* Most likely an emulated CPU, where a vector costs more than its lanes do one by one. */
    FOR_EACH_LANE (lane, lanes)
        d->lane[lane].u = compute(a->lane[lane], b->lane[lane], c->lane[lane]);
#endif
}

#define FLOAT(NAME, expression) WORD(NAME, dpvm_float_result(expression))
#define TEST(NAME, expression) WORD(NAME, (expression) ? UINT32_MAX : 0)

#define WORD(NAME, expression)                                                                  \
    __attribute__((always_inline)) static inline uint32_t lane_##NAME(                          \
        union dpvm_word a, union dpvm_word b, union dpvm_word c)                                \
    {                                                                                           \
        (void)a, (void)b, (void)c;                                                              \
        return expression;                                                                      \
    }                                                                                           \
    static void warp_##NAME(struct dpvm_row *d, const struct dpvm_row *a,                       \
                            const struct dpvm_row *b, const struct dpvm_row *c, uint32_t lanes) \
    {                                                                                           \
        run_lanes(lane_##NAME, d, a, b, c, lanes);                                              \
    }
#include "gpu/device/alu.def"
#undef WORD

static uint32_t true_lanes(const struct dpvm_row *predicate)
{
    uint32_t lanes = 0;
    for (int lane = 0; lane < DPVM_LANES; lane++)
        lanes |= predicate->lane[lane].u & LANE_BIT[lane];
    return lanes;
}

const struct dpvm_alu THIS_ALU = {
    .true_lanes = true_lanes,
#define WORD(NAME, expression) .functions[DPVM_OP_##NAME] = warp_##NAME,
#include "gpu/device/alu.def"
};

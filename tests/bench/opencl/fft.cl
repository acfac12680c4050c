// gpu/kernels/fft.comp in OpenCL C.
#include "tests/bench/opencl/prelude.h"

#define POINTS 1024
#define HALF (POINTS / 2)
#define PASSES 10

static float2 multiply(float2 a, float2 b)
{
    return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

kernel GROUP(HALF, 1) void run(global const float2 *restrict source,
                               global const float2 *restrict twiddles,
                               global float2 *restrict target)
{
    local float2 points[2][POINTS];
    INDEX thread = get_local_id(0);
    INDEX first = get_group_id(0) * POINTS;

    points[0][thread] = source[first + thread];
    points[0][thread + HALF] = source[first + thread + HALF];
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL
    for (uint pass = 0; pass < PASSES; pass++) {
        INDEX from = pass & 1;
        INDEX span = 1u << pass;
        INDEX k = thread & (span - 1);
        float2 even = points[from][thread];
        float2 odd = multiply(points[from][thread + HALF], twiddles[k * (HALF >> pass)]);

        points[1 - from][2 * thread - k] = even + odd;
        points[1 - from][2 * thread - k + span] = even - odd;
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    target[first + thread] = points[PASSES & 1][thread];
    target[first + thread + HALF] = points[PASSES & 1][thread + HALF];
}

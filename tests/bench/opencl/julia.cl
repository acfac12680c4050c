// gpu/kernels/bench_julia.comp in OpenCL C.
#include "tests/bench/opencl/prelude.h"

#define ITERATIONS 256

kernel GROUP(8, 8) void run(global float *restrict counts, uint width, uint height)
{
    uint column = get_global_id(0);
    uint row = get_global_id(1);
    float x = (column + 0.5f) * (3.2f / width) - 1.6f;
    float y = (row + 0.5f) * (1.8f / height) - 0.9f;
    int count = 0;

    UNROLL
    for (; count < ITERATIONS; count++) {
        float xx = x * x;
        float yy = y * y;
        if (xx + yy > 4)
            break;

        y = 2 * x * y + 0.156f;
        x = xx - yy - 0.8f;
    }
    counts[row * width + column] = count;
}

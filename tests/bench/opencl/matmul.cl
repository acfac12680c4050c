// gpu/kernels/matmul.comp in OpenCL C.
#include "tests/bench/opencl/prelude.h"

#define TILE 16

kernel GROUP(TILE, TILE) void run(global const float *restrict a, global const float *restrict b,
                                  global float *restrict c, uint size)
{
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    INDEX x = get_local_id(0);
    INDEX y = get_local_id(1);
    INDEX column = get_global_id(0);
    INDEX row = get_global_id(1);
    float sum = 0;

    for (INDEX start = 0; start < size; start += TILE) {
        a_tile[y][x] = a[row * size + start + x];
        b_tile[y][x] = b[(start + y) * size + column];
        barrier(CLK_LOCAL_MEM_FENCE);

        UNROLL
        for (INDEX k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * size + column] = sum;
}

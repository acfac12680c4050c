// gpu/kernels/bench_qjulia.comp in OpenCL C.
#include "tests/bench/opencl/prelude.h"
#include "tests/bench/qjulia_model.h"

kernel GROUP(8, 8) void run(global float *restrict shades, uint width, uint height)
{
    uint column = get_global_id(0);
    uint row = get_global_id(1);

    shades[row * width + column] = qjulia_pixel(column, row, width, height);
}

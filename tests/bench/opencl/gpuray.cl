// gpu/kernels/gpuray.comp in OpenCL C.
#include "tests/bench/opencl/prelude.h"
#include "userland/lib/gpuray_model.h"

kernel GROUP(8, 8) void run(global const struct sphere *restrict spheres,
                            global uint *restrict pixels, float eye_x, float eye_y, float eye_z,
                            uint sphere_count, uint width, uint height, uint samples)
{
    struct ray_scene scene = {{{eye_x, eye_y, eye_z}, sphere_count, width, height, samples}, spheres};
    uint column = get_global_id(0);
    uint row = get_global_id(1);

    if (column < width && row < height)
        pixels[row * width + column] = ray_pixel(&scene, column, row);
}

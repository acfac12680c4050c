/* A GPU program that checks its answer, and leaves all the cleaning up to the kernel. */
#include "userland/lib/gpu_check.h"

int main(void)
{
    struct dpvm_connection *gpu = gpu_check_open();

    CHECK(dpvm_allocate(gpu, 8192, DPVM_GPU_MEMORY) && dpvm_allocate(gpu, 8192, DPVM_HOST_MEMORY));
    gpu_check_saxpy(gpu, 1);
    return 0;
}

/* Waits for a GPU kernel that never ends, for a test to press Ctrl-C. */
#include "userland/lib/gpu_check.h"

int main(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    int64_t endless = gpu_check_spin(gpu, dpvm_allocate(gpu, 4, DPVM_HOST_MEMORY));

    puts("spinning");
    fflush(stdout);
    return dpvm_wait(gpu, endless, DPVM_FOREVER);
}

/* Loads each SPIR-V file, which compiles it here, and prints what one group leaves in `data`. */
#include <stdio.h>

#include "gpu/runtime/dpvm.h"

enum {
    WORDS = 8,
    COMMAND_BYTES = 1024,
};

static int run(struct dpvm_connection *gpu, const char *path)
{
    struct dpvm_kernel *kernel = dpvm_load_kernel_file(gpu, path);
    if (!kernel)
        return DPVM_INVALID;

    struct dpvm_memory *data = dpvm_allocate(gpu, WORDS * sizeof(uint32_t), DPVM_HOST_MEMORY);
    struct dpvm_commands *commands = dpvm_allocate_commands(gpu, COMMAND_BYTES);
    if (!data || !commands || dpvm_bind_buffer(commands, kernel, "data", data) != DPVM_OK)
        return DPVM_INVALID;

    dpvm_bind_kernel(commands, kernel);
    dpvm_cmd_launch_grid(commands, 1, 1, 1);
    dpvm_cmd_flush_out_cache(commands);
    if (dpvm_run(gpu, commands) != DPVM_OK)
        return DPVM_INVALID;

    for (int i = 0; i < WORDS; i++)
        printf("%u%c", ((const uint32_t *)data->data)[i], i + 1 < WORDS ? ' ' : '\n');
    return DPVM_OK;
}

int main(int argc, char **argv)
{
    struct dpvm_connection *gpu = dpvm_open_managed_connection(NULL);

    for (int i = 1; gpu && i < argc; i++)
        if (run(gpu, argv[i]) != DPVM_OK)
            printf("%s\n", dpvm_error());
    return gpu ? 0 : 1;
}

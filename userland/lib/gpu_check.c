/* What the GPU's tests share. */
#include "userland/lib/gpu_check.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "gpu/spec/ioctl.h"
#include "gpu/toolchain/assembler.h"

enum {
    SAXPY_COUNT = 4096,
    SAXPY_GROUP = 256,
    COMMAND_BYTES = 256,
};

static void skip_without_gpu(void)
{
    if (access(DPVM_DEVICE_PATH, F_OK) != 0)
        exit(STATUS_SKIPPED);
}

struct dpvm_connection *gpu_check_open(void)
{
    skip_without_gpu();
    struct dpvm_connection *gpu = dpvm_open_managed_connection(NULL);
    CHECK(gpu);
    return gpu;
}

int gpu_check_open_file(void)
{
    skip_without_gpu();
    int file = open(DPVM_DEVICE_PATH, O_RDWR);
    CHECK(file >= 0);
    return file;
}

/* x goes by way of GPU memory, so that both kinds take part. */
void gpu_check_saxpy(struct dpvm_connection *gpu, int seed)
{
    const size_t bytes = SAXPY_COUNT * sizeof(float);
    struct dpvm_kernel *kernel = dpvm_load_kernel_file(gpu, "/kernels/saxpy.elf");
    struct dpvm_memory *x = dpvm_allocate(gpu, bytes, DPVM_GPU_MEMORY);
    struct dpvm_memory *y = dpvm_allocate(gpu, bytes, DPVM_HOST_MEMORY);
    struct dpvm_commands *commands = dpvm_allocate_commands(gpu, COMMAND_BYTES);
    CHECK(kernel && x && y && commands);

    float *values = y->data;
    for (int i = 0; i < SAXPY_COUNT; i++)
        values[i] = (float)(i + seed);
    CHECK(dpvm_set_float(kernel, "a", (float)seed) == DPVM_OK);

    dpvm_cmd_copy(commands, x->address, y->address, bytes);
    dpvm_bind_kernel(commands, kernel);
    dpvm_bind_buffer(commands, kernel, "x", x);
    dpvm_bind_buffer(commands, kernel, "y", y);
    dpvm_cmd_launch_grid(commands, SAXPY_COUNT / SAXPY_GROUP, 1, 1);
    dpvm_cmd_flush_out_cache(commands);
    CHECK(dpvm_run(gpu, commands) == DPVM_OK);

    for (int i = 0; i < SAXPY_COUNT; i++)
        CHECK(values[i] == (float)((seed + 1) * (i + seed)));
    CHECK(dpvm_free(x) == DPVM_OK && dpvm_free(y) == DPVM_OK);
    CHECK(dpvm_free_commands(commands) == DPVM_OK && dpvm_unload_kernel(kernel) == DPVM_OK);
}

int64_t gpu_check_spin(struct dpvm_connection *gpu, const struct dpvm_memory *word)
{
    static const char TEXT[] = "loop\n atom.swap null, buf0[0], 1\n endloop\n";
    struct dpvm_source source = {.path = "spin.s", .text = TEXT, .bytes = sizeof TEXT - 1};
    struct dpvm_output output;
    CHECK(dpvm_assemble(&source, &output));

    struct dpvm_kernel *kernel = dpvm_load_kernel(gpu, output.file, output.bytes);
    struct dpvm_commands *commands = dpvm_allocate_commands(gpu, COMMAND_BYTES);
    free(output.file);
    CHECK(kernel && commands && word);

    dpvm_bind_kernel(commands, kernel);
    dpvm_bind_buffer(commands, kernel, "buf0", word);
    dpvm_cmd_launch_grid(commands, 1, 1, 1);
    int64_t submission = dpvm_submit_command_buffer(gpu, commands);

    while (*(volatile uint32_t *)word->data == 0)
        CHECK(dpvm_command_buffer_consumed(gpu, submission) == 0);
    return submission;
}

struct gpu_check_stock gpu_check_take_stock(struct dpvm_connection *gpu)
{
    const struct dpvm_info *info = dpvm_device_info(gpu);
    return (struct gpu_check_stock){free_memory(), info->free_memory_bytes, info->free_contexts};
}

void gpu_check_same_stock(struct dpvm_connection *gpu, struct gpu_check_stock before)
{
    struct gpu_check_stock after = gpu_check_take_stock(gpu);

    CHECK(after.ram == before.ram);
    CHECK(after.gpu_memory == before.gpu_memory);
    CHECK(after.contexts == before.contexts);
}

/* Whatever one GPU program does, another goes on getting right answers, and nothing leaks. */
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "gpu/spec/ioctl.h"
#include "userland/lib/gpu_check.h"

#define MIB (UINT64_C(1) << 20)

static struct dpvm_connection *bystander;
static int ready[2]; /* a child writes to this pipe once it is at its worst */

static void wait_to_be_killed(void)
{
    CHECK(write(ready[1], "", 1) == 1);
    for (;;)
        sleep(1);
}

static void fault(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    struct dpvm_commands *commands = dpvm_allocate_commands(gpu, 64);

    memset(commands->start, 0x77, commands->capacity);
    commands->bytes = commands->capacity;
    CHECK(dpvm_run(gpu, commands) == DPVM_FAULTED);
    CHECK(dpvm_last_fault(gpu)->code == DPVM_FAULT_UNKNOWN_COMMAND);
    gpu_check_saxpy(gpu, 3);

    /* And one more that it leaves behind. */
    CHECK(dpvm_submit_command_buffer(gpu, commands) > 0);
}

static void exhaust(uint32_t kind, const char *message)
{
    struct dpvm_connection *gpu = gpu_check_open();

    /* Too much is refused at once, and what is left stays usable. */
    CHECK(!dpvm_allocate(gpu, UINT64_MAX, kind) && !dpvm_allocate(gpu, 1UL << 38, kind));
    CHECK(strstr(dpvm_error(), message));
    gpu_check_saxpy(gpu, 4);
}

static void exhaust_gpu_memory(void)
{
    exhaust(DPVM_GPU_MEMORY, "out of GPU memory");

    struct dpvm_connection *gpu = gpu_check_open();
    CHECK(dpvm_allocate(gpu, dpvm_device_info(gpu)->free_memory_bytes, DPVM_GPU_MEMORY));
    CHECK(!dpvm_allocate(gpu, 1, DPVM_GPU_MEMORY));
    CHECK(strstr(dpvm_error(), "out of GPU memory"));
}

static void exhaust_host_memory(void)
{
    exhaust(DPVM_HOST_MEMORY, "out of host memory");

    /* Clearing gigabytes would take too long. */
    if (free_memory() > 128 * MIB)
        return;

    struct dpvm_connection *gpu = gpu_check_open();
    for (uint64_t bytes = 64 * MIB; bytes > 0; bytes /= 2) {
        while (dpvm_allocate(gpu, bytes, DPVM_HOST_MEMORY))
            continue;
        CHECK(strstr(dpvm_error(), "out of host memory"));
    }
}

static void exhaust_contexts(void)
{
    while (open(DPVM_DEVICE_PATH, O_RDWR) >= 0)
        continue;
    CHECK(errno == EBUSY);
    CHECK(!dpvm_open_managed_connection(NULL) && strstr(dpvm_error(), "in use"));
    wait_to_be_killed();
}

static void wait_for_an_endless_kernel(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    int64_t endless = gpu_check_spin(gpu, dpvm_allocate(gpu, 4, DPVM_HOST_MEMORY));

    CHECK(write(ready[1], "", 1) == 1);
    dpvm_wait(gpu, endless, DPVM_FOREVER);
}

static void free_under_an_endless_kernel(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    struct dpvm_memory *word = dpvm_allocate(gpu, 4, DPVM_HOST_MEMORY);

    gpu_check_spin(gpu, word);
    CHECK(write(ready[1], "", 1) == 1);
    dpvm_free(word);
}

static void abort_an_endless_kernel(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    int64_t endless = gpu_check_spin(gpu, dpvm_allocate(gpu, 4, DPVM_HOST_MEMORY));

    CHECK(dpvm_wait(gpu, endless, 1000) == DPVM_TIMED_OUT);
    CHECK(dpvm_abort(gpu) == DPVM_OK);
    CHECK(dpvm_wait(gpu, endless, DPVM_FOREVER) == DPVM_ABORTED);
    gpu_check_saxpy(gpu, 5);

    /* And one more that it leaves running. */
    gpu_check_spin(gpu, dpvm_allocate(gpu, 4, DPVM_HOST_MEMORY));
}

static void try(void (*mischief)(void), bool never_ends)
{
    gpu_check_saxpy(bystander, 1);
    struct gpu_check_stock before = gpu_check_take_stock(bystander);

    CHECK(pipe(ready) == 0);
    pid_t child = child_start(mischief);
    close(ready[1]);
    if (never_ends) {
        char byte;
        CHECK(read(ready[0], &byte, 1) == 1);
        gpu_check_saxpy(bystander, 2);
        CHECK(kill(child, SIGINT) == 0);
    }
    CHECK(child_wait(child) == (never_ends ? 128 + SIGINT : 0));
    close(ready[0]);

    gpu_check_same_stock(bystander, before);
}

int main(void)
{
    bystander = gpu_check_open();

    try(fault, false);
    try(exhaust_gpu_memory, false);
    try(exhaust_host_memory, false);
    try(exhaust_contexts, true);
    try(wait_for_an_endless_kernel, true);
    try(free_under_an_endless_kernel, true);
    try(abort_an_endless_kernel, false);
    gpu_check_saxpy(bystander, 1);
    return 0;
}

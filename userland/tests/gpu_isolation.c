/* One context cannot reach another's buffers, while they exist or after they are freed. */
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu/spec/ioctl.h"
#include "userland/lib/gpu_check.h"

enum {
    BYTES = 64 * 1024,
    SECRET = 0x5a,
    PAGE = 4096,
};

static uint64_t secret_addresses[2];

static bool is_all(const void *data, int value)
{
    const unsigned char *bytes = data;
    return bytes[0] == value && memcmp(bytes, bytes + 1, BYTES - 1) == 0;
}

static void snoop_by_address(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    struct dpvm_memory *loot = dpvm_allocate(gpu, PAGE, DPVM_HOST_MEMORY);
    struct dpvm_commands *commands = dpvm_allocate_commands(gpu, PAGE);
    int file = gpu_check_open_file();

    for (int i = 0; i < 2; i++) {
        uint64_t address = secret_addresses[i];

        commands->bytes = 0;
        dpvm_cmd_copy(commands, loot->address, address, PAGE);
        CHECK(dpvm_run(gpu, commands) == DPVM_FAULTED);
        CHECK(dpvm_last_fault(gpu)->code == DPVM_FAULT_UNMAPPED);

        commands->bytes = 0;
        dpvm_cmd_fill(commands, address, PAGE, 0);
        CHECK(dpvm_run(gpu, commands) == DPVM_FAULTED);

        CHECK(mmap(NULL, PAGE, PROT_READ, MAP_SHARED, file, (off_t)address) == MAP_FAILED);
        struct dpvm_ioctl_free request = {.address = address};
        CHECK(ioctl(file, DPVM_IOCTL_FREE, &request) == 0 && request.status == DPVM_INVALID);
    }
}

/* Both allocators give out the lowest free place, so these are likely the secrets' very pages. */
static void snoop_in_fresh_memory(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    struct dpvm_commands *commands = dpvm_allocate_commands(gpu, PAGE);

    for (int i = 0; i < 16; i++) {
        struct dpvm_memory *host = dpvm_allocate(gpu, BYTES, DPVM_HOST_MEMORY);
        struct dpvm_memory *device = dpvm_allocate(gpu, BYTES, DPVM_GPU_MEMORY);
        CHECK(host && device && is_all(host->data, 0));

        commands->bytes = 0;
        dpvm_cmd_copy(commands, host->address, device->address, BYTES);
        CHECK(dpvm_run(gpu, commands) == DPVM_OK && is_all(host->data, 0));
    }
}

static volatile char *map_a_page(int file, uint64_t *address)
{
    struct dpvm_ioctl_allocate request = {.bytes = PAGE};
    CHECK(ioctl(file, DPVM_IOCTL_ALLOCATE, &request) == 0 && request.status == DPVM_OK);
    *address = request.address;

    char *page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)*address);
    CHECK(page != MAP_FAILED);
    *page = 1;
    return page;
}

static void keep_a_mapping_after_free(void)
{
    int file = gpu_check_open_file();
    struct dpvm_ioctl_free request = {0};
    volatile char *page = map_a_page(file, &request.address);

    CHECK(ioctl(file, DPVM_IOCTL_FREE, &request) == 0 && request.status == DPVM_OK);
    (void)*page;
}

static void keep_a_mapping_after_close(void)
{
    int file = gpu_check_open_file();
    uint64_t address;
    volatile char *page = map_a_page(file, &address);

    close(file);
    (void)*page;
}

int main(void)
{
    struct dpvm_connection *gpu = gpu_check_open();

    /* This comes first so that the secrets lie beyond the snooper's own few pages. */
    struct dpvm_commands *commands = dpvm_allocate_commands(gpu, BYTES);
    struct dpvm_memory *host = dpvm_allocate(gpu, BYTES, DPVM_HOST_MEMORY);
    struct dpvm_memory *device = dpvm_allocate(gpu, BYTES, DPVM_GPU_MEMORY);
    CHECK(commands && host && device);
    memset(host->data, SECRET, BYTES);
    dpvm_cmd_copy(commands, device->address, host->address, BYTES);
    CHECK(dpvm_run(gpu, commands) == DPVM_OK);

    secret_addresses[0] = host->address;
    secret_addresses[1] = device->address;
    CHECK(child_run(snoop_by_address) == 0);
    CHECK(is_all(host->data, SECRET));

    commands->bytes = 0;
    dpvm_cmd_copy(commands, host->address, device->address, BYTES);
    CHECK(dpvm_run(gpu, commands) == DPVM_OK && is_all(host->data, SECRET));

    CHECK(dpvm_free(host) == DPVM_OK && dpvm_free(device) == DPVM_OK);
    CHECK(child_run(snoop_by_address) == 0);
    CHECK(child_run(snoop_in_fresh_memory) == 0);

    CHECK(child_run(keep_a_mapping_after_free) == 128 + SIGSEGV);
    CHECK(child_run(keep_a_mapping_after_close) == 128 + SIGSEGV);
    return 0;
}

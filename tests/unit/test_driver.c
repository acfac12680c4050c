/* The real driver against the real, threaded device. An observer watches from the device's side. */
#include <linux/pci_regs.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gpu/driver/driver.h"
#include "gpu/runtime/hosted.h"
#include "tests/unit/kernels.h"
#include "tests/unit/lone_platform.h"

#define MIB (UINT64_C(1) << 20)
#define LONGER_THAN_THE_WATCHDOG (2600 * GPU_MILLISECOND)

static struct {
    atomic_uint accesses, acknowledgements, dma, interrupts, aborts, commands, advice;
} seen;

static void observe(void *self, const struct dpvm_event *event)
{
    (void)self;
    bool is_write = event->kind == DPVM_EVENT_REGISTER_WRITE;

    seen.accesses += is_write || event->kind == DPVM_EVENT_REGISTER_READ;
    seen.acknowledgements += is_write && event->address == DPVM_REG_IRQ_ACK;
    seen.aborts += is_write && event->address == DPVM_REG_ABORT;
    seen.dma += event->kind == DPVM_EVENT_DMA_READ || event->kind == DPVM_EVENT_DMA_WRITE;
    seen.interrupts += event->kind == DPVM_EVENT_INTERRUPT;
    seen.commands += event->kind == DPVM_EVENT_COMMAND_END;
    seen.advice += event->kind == DPVM_EVENT_ADVICE;
}

/* The linker sends the driver's page allocations here. */
static atomic_int mappings;
static int mappings_until_failure = -1;

void *__real_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset);
void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset);
int __real_munmap(void *address, size_t bytes);
int __wrap_munmap(void *address, size_t bytes);

void *__wrap_mmap(void *address, size_t bytes, int protection, int flags, int file, off_t offset)
{
    if (mappings_until_failure >= 0 && mappings_until_failure-- == 0)
        return MAP_FAILED;

    void *pages = __real_mmap(address, bytes, protection, flags, file, offset);
    mappings += pages != MAP_FAILED;
    return pages;
}

int __wrap_munmap(void *address, size_t bytes)
{
    mappings--;
    return __real_munmap(address, bytes);
}

/* A connection, a word of host memory, and a command buffer. */
struct rig {
    struct dpvm_connection *gpu;
    struct dpvm_memory *memory;
    volatile uint32_t *word;
    struct dpvm_commands *commands;
};

static struct rig rig_on(struct dpvm_connection *gpu)
{
    assert_non_null(gpu);
    struct dpvm_memory *memory = dpvm_allocate(gpu, DPVM_PAGE_BYTES, DPVM_HOST_MEMORY);
    return (struct rig){gpu, memory, memory->data, dpvm_allocate_commands(gpu, DPVM_PAGE_BYTES)};
}

static struct rig start(unsigned misbehaviour)
{
    memset(&seen, 0, sizeof seen);
    return rig_on(dpvm_open_hosted(&(struct dpvm_hosted_options){
        .observer.observe = observe,
        .threads = 1,
        .memory_bytes = 4 * MIB,
        .misbehaviour = misbehaviour,
    }));
}

static int64_t submit_store(struct rig *rig, uint32_t value)
{
    rig->commands->bytes = 0;
    dpvm_cmd_fence(rig->commands, rig->memory->address, value);
    return dpvm_submit_command_buffer(rig->gpu, rig->commands);
}

static void assert_works(struct rig *rig)
{
    uint32_t value = *rig->word + 1;

    assert_int_equal(dpvm_wait(rig->gpu, submit_store(rig, value), DPVM_FOREVER), DPVM_OK);
    assert_int_equal(*rig->word, value);
}

static int64_t submit_endless(struct rig *rig)
{
    rig->commands->bytes = 0;
    dpvm_bind_kernel(rig->commands, load_source(rig->gpu, "loop\n nop\n endloop\n"));
    dpvm_cmd_launch_grid(rig->commands, 1, 1, 1);
    return dpvm_submit_command_buffer(rig->gpu, rig->commands);
}

static int64_t submit_fault(struct rig *rig)
{
    struct dpvm_commands *commands = dpvm_allocate_commands(rig->gpu, 64);

    dpvm_cmd_inv_inp_cache(commands);
    dpvm_cmd_fence(commands, 0x1230, 1);
    return dpvm_submit_command_buffer(rig->gpu, commands);
}

static void a_submission_costs_two_register_accesses(void **state)
{
    (void)state;
    struct rig rig = start(0);
    assert_int_equal(seen.advice, 0);

    /* On a busy machine the watchdog may look in, so the cheapest of many is what counts. */
    unsigned least = UINT32_MAX;
    for (int i = 0; i < 50; i++) {
        unsigned before = seen.accesses;
        assert_works(&rig);
        while (seen.acknowledgements < seen.interrupts)
            dpvm_device_info(rig.gpu);
        least = seen.accesses - before < least ? seen.accesses - before : least;
    }
    assert_in_range(least, 1, 2);
    assert_true(seen.interrupts > 0);
    dpvm_close_managed_connection(rig.gpu);
}

static void a_full_ring_waits_and_wraps_in_order(void **state)
{
    (void)state;
    enum {
        COUNT = 3 * GPU_RING_ENTRIES + 5
    };
    struct rig rig = start(0);
    struct dpvm_commands *all = dpvm_allocate_commands(rig.gpu, COUNT * 24);
    int64_t last = 0;

    /* Each passes a value on to the next word, so one out of order would break the chain. */
    rig.word[0] = 77;
    for (int i = 0; i < COUNT; i++) {
        uint32_t first = all->bytes;
        dpvm_cmd_copy(all, rig.memory->address + 4 * (i + 1), rig.memory->address + 4 * i, 4);
        struct dpvm_commands one = {
            .address = all->address + first, .bytes = all->bytes - first, .capacity = 24};
        last = dpvm_submit_command_buffer(rig.gpu, &one);
        assert_int_equal(last, i + 1);
    }
    assert_int_equal(dpvm_wait(rig.gpu, last, DPVM_FOREVER), DPVM_OK);
    assert_int_equal(rig.word[COUNT], 77);
    assert_int_equal(seen.commands, COUNT);
    dpvm_close_managed_connection(rig.gpu);
}

static void without_bus_mastering_there_is_no_dma(void **state)
{
    (void)state;
    struct rig rig = start(0);
    dpvm_config_write(dpvm_device_of(rig.gpu), PCI_COMMAND, 2, PCI_COMMAND_MEMORY);

    assert_int_equal(dpvm_wait(rig.gpu, submit_store(&rig, 5), DPVM_FOREVER), DPVM_FAULTED);
    assert_error_has("bus mastering is off");
    assert_int_equal(*rig.word, 0);
    assert_int_equal(seen.dma + seen.interrupts, 0);
    dpvm_close_managed_connection(rig.gpu);
}

static void a_device_that_stops_answering_ends_the_wait(void **state)
{
    (void)state;
    struct rig rig = start(0);
    dpvm_config_write(dpvm_device_of(rig.gpu), PCI_COMMAND, 2, 0);

    assert_int_equal(dpvm_wait(rig.gpu, submit_store(&rig, 5), DPVM_FOREVER), DPVM_NO_DEVICE);
    dpvm_close_managed_connection(rig.gpu);
}

static void a_fault_is_described_and_the_context_recovers(void **state)
{
    (void)state;
    struct rig rig = start(0);

    int64_t good = submit_store(&rig, 9);
    int64_t bad = submit_fault(&rig);
    int64_t behind = dpvm_submit_command_buffer(rig.gpu, rig.commands);
    assert_int_equal(dpvm_wait(rig.gpu, behind, DPVM_FOREVER), DPVM_FAULTED);
    assert_string_equal(dpvm_error(), "the GPU faulted at command buffer +0x4 (fence), "
                                      "address 0x1230: the page is not mapped");
    assert_int_equal(dpvm_last_fault(rig.gpu)->code, DPVM_FAULT_UNMAPPED);

    assert_works(&rig);
    assert_int_equal(dpvm_command_buffer_consumed(rig.gpu, good), 1);
    assert_int_equal(dpvm_command_buffer_consumed(rig.gpu, bad), DPVM_FAULTED);
    assert_int_equal(*rig.word, 10);
    dpvm_close_managed_connection(rig.gpu);
}

static void a_fault_that_nobody_waited_for_is_not_lost(void **state)
{
    (void)state;
    struct rig rig = start(0);

    submit_fault(&rig);
    assert_int_equal(dpvm_free(dpvm_allocate(rig.gpu, 1, DPVM_HOST_MEMORY)), DPVM_OK);
    assert_int_equal(submit_store(&rig, 1), DPVM_FAULTED);
    assert_works(&rig);
    dpvm_close_managed_connection(rig.gpu);
}

static void an_endless_kernel_is_no_hang_and_can_be_aborted(void **state)
{
    (void)state;
    struct rig rig = start(0);
    struct rig other = rig_on(dpvm_open_sibling(rig.gpu));

    int64_t endless = submit_endless(&rig);
    assert_int_equal(dpvm_wait(rig.gpu, endless, LONGER_THAN_THE_WATCHDOG), DPVM_TIMED_OUT);
    assert_int_equal(dpvm_command_buffer_consumed(rig.gpu, endless), 0);
    assert_int_equal(seen.aborts, 0);
    assert_works(&other);

    assert_int_equal(dpvm_abort(rig.gpu), DPVM_OK);
    assert_int_equal(dpvm_wait(rig.gpu, endless, DPVM_FOREVER), DPVM_ABORTED);
    assert_works(&rig);

    submit_endless(&other);
    dpvm_close_managed_connection(other.gpu);
    dpvm_close_managed_connection(rig.gpu);
}

static atomic_bool aborting;

static void *abort_soon(void *gpu)
{
    usleep(200 * 1000);
    aborting = true;
    dpvm_abort(gpu);
    return NULL;
}

static void memory_is_not_freed_under_a_launch(void **state)
{
    (void)state;
    struct rig rig = start(0);
    pthread_t thread;

    submit_endless(&rig);
    pthread_create(&thread, NULL, abort_soon, rig.gpu);
    assert_int_equal(dpvm_free(rig.memory), DPVM_OK);
    assert_true(aborting);
    pthread_join(thread, NULL);
    dpvm_close_managed_connection(rig.gpu);
}

static void a_paused_device_is_no_hang(void **state)
{
    (void)state;
    struct rig rig = start(0);

    dpvm_device_allow(dpvm_device_of(rig.gpu), 0);
    int64_t held = submit_store(&rig, 3);
    assert_int_equal(dpvm_wait(rig.gpu, held, LONGER_THAN_THE_WATCHDOG), DPVM_TIMED_OUT);

    dpvm_device_allow(dpvm_device_of(rig.gpu), DPVM_NO_PAUSE);
    assert_int_equal(dpvm_wait(rig.gpu, held, DPVM_FOREVER), DPVM_OK);
    assert_int_equal(*rig.word, 3);
    assert_int_equal(seen.aborts, 0);
    dpvm_close_managed_connection(rig.gpu);
}

static void survives_a_slow_reset(void **state)
{
    (void)state;
    struct rig rig = start(DPVM_SLOW_RESET);

    assert_works(&rig);
    assert_int_equal(seen.advice, 0); /* a write during the reset would have drawn some */
    dpvm_close_managed_connection(rig.gpu);
}

static void survives_late_dma(void **state)
{
    (void)state;
    struct rig rig = start(DPVM_LATE_DMA);

    for (int i = 0; i < 3; i++)
        assert_works(&rig);
    assert_int_equal(seen.aborts, 0);
    dpvm_close_managed_connection(rig.gpu);
}

static void survives_lost_interrupts_and_gets_later_ones(void **state)
{
    (void)state;
    struct rig rig = start(DPVM_LOST_INTERRUPT | DPVM_LATE_DMA);

    for (int i = 0; i < 10; i++)
        assert_works(&rig);
    assert_in_range(seen.interrupts, 1, 9);
    assert_int_equal(seen.aborts, 0);
    dpvm_close_managed_connection(rig.gpu);
}

static void survives_a_hang_and_runs_the_work_once(void **state)
{
    (void)state;
    struct rig rig = start(DPVM_HANG);

    /* By polling, which must keep the watchdog going just as waiting does. */
    int64_t submission = submit_store(&rig, 8);
    while (dpvm_command_buffer_consumed(rig.gpu, submission) == 0)
        usleep(1000);

    assert_int_equal(dpvm_wait(rig.gpu, submission, 0), DPVM_OK);
    assert_int_equal(*rig.word, 8);
    assert_int_equal(seen.aborts, 1);
    assert_int_equal(seen.commands, 1);
    dpvm_close_managed_connection(rig.gpu);
}

/* The device has no such misbehaviour, so here is a platform that stops giving it a thread. */
static struct dpvm_device *stalling_device;
static bool stalled;

static void wake_unless_stalled(void *self, unsigned context)
{
    (void)self;
    if (!stalled)
        dpvm_device_work(stalling_device, context);
}

static void destroy(void *device)
{
    dpvm_device_destroy(device);
}

static void a_hang_after_earlier_work_is_reported_not_replayed(void **state)
{
    (void)state;
    struct dpvm_device_config config = {
        .platform = lone_platform(wake_unless_stalled),
        .contexts = 1,
    };
    struct dpvm_local *local = dpvm_local_create(&config.bus);
    stalling_device = dpvm_device_create(&config);
    struct rig rig =
        rig_on(dpvm_local_start(local, stalling_device, DPVM_PLACE_HOST, destroy, stalling_device));
    assert_works(&rig);

    stalled = true;
    assert_int_equal(dpvm_wait(rig.gpu, submit_store(&rig, 50), DPVM_FOREVER), DPVM_HUNG);
    stalled = false;
    assert_works(&rig);
    assert_int_equal(*rig.word, 2);
    dpvm_close_managed_connection(rig.gpu);
}

static void survives_all_four_together(void **state)
{
    (void)state;
    struct rig rig = start(DPVM_SLOW_RESET | DPVM_LATE_DMA | DPVM_LOST_INTERRUPT | DPVM_HANG);

    assert_works(&rig);
    assert_int_equal(dpvm_wait(rig.gpu, submit_fault(&rig), DPVM_FOREVER), DPVM_FAULTED);
    assert_works(&rig);
    dpvm_close_managed_connection(rig.gpu);
}

static void gpu_memory_is_scrubbed_for_its_next_owner(void **state)
{
    (void)state;
    struct rig first = start(0);
    struct rig second = rig_on(dpvm_open_sibling(first.gpu));

    struct dpvm_memory *all = dpvm_allocate(first.gpu, 4 * MIB, DPVM_GPU_MEMORY);
    dpvm_cmd_fill(first.commands, all->address, all->bytes, 0x5ec2e7);
    dpvm_cmd_copy(first.commands, first.memory->address, all->address + 4 * MIB - 4, 4);
    assert_int_equal(dpvm_run(first.gpu, first.commands), DPVM_OK);
    assert_int_equal(*first.word, 0x5ec2e7);
    assert_null(dpvm_allocate(second.gpu, 1, DPVM_GPU_MEMORY));
    assert_error_has("out of GPU memory");
    dpvm_close_managed_connection(first.gpu);

    all = dpvm_allocate(second.gpu, 4 * MIB, DPVM_GPU_MEMORY);
    struct dpvm_memory *copy = dpvm_allocate(second.gpu, 4 * MIB, DPVM_HOST_MEMORY);
    memset(copy->data, 1, copy->bytes);
    dpvm_cmd_copy(second.commands, copy->address, all->address, all->bytes);
    assert_int_equal(dpvm_run(second.gpu, second.commands), DPVM_OK);
    for (size_t i = 0; i < copy->bytes / 8; i++)
        assert_int_equal(((uint64_t *)copy->data)[i], 0);
    dpvm_close_managed_connection(second.gpu);
}

static void freed_gaps_are_reused_and_merge(void **state)
{
    (void)state;
    struct rig rig = start(0);
    struct dpvm_memory *quarters[4];

    for (int i = 0; i < 4; i++)
        quarters[i] = dpvm_allocate(rig.gpu, MIB, DPVM_GPU_MEMORY);
    dpvm_free(quarters[0]);
    dpvm_free(quarters[2]);
    assert_int_equal(dpvm_device_info(rig.gpu)->free_memory_bytes, 2 * MIB);
    assert_null(dpvm_allocate(rig.gpu, 2 * MIB, DPVM_GPU_MEMORY));

    dpvm_free(quarters[1]);
    assert_non_null(dpvm_allocate(rig.gpu, 3 * MIB, DPVM_GPU_MEMORY));
    assert_int_equal(dpvm_device_info(rig.gpu)->free_memory_bytes, 0);
    dpvm_close_managed_connection(rig.gpu);
}

static uint32_t fault_of_store(struct rig *rig, uint64_t address)
{
    rig->commands->bytes = 0;
    dpvm_cmd_fence(rig->commands, address, 1);
    assert_int_equal(dpvm_run(rig->gpu, rig->commands), DPVM_FAULTED);
    return dpvm_last_fault(rig->gpu)->code;
}

static void page_tables_hold_only_what_is_allocated(void **state)
{
    (void)state;
    struct rig rig = start(0);
    struct dpvm_memory *freed = dpvm_allocate(rig.gpu, 8, DPVM_HOST_MEMORY);
    struct dpvm_memory *locked = dpvm_allocate(rig.gpu, 8, DPVM_WRITE_PROTECT);
    uint64_t address = freed->address;
    dpvm_free(freed);

    assert_int_equal(fault_of_store(&rig, 0), DPVM_FAULT_UNMAPPED);
    assert_int_equal(fault_of_store(&rig, address), DPVM_FAULT_UNMAPPED);
    assert_int_equal(fault_of_store(&rig, rig.memory->address + 4096), DPVM_FAULT_UNMAPPED);
    assert_int_equal(fault_of_store(&rig, locked->address), DPVM_FAULT_READ_ONLY);
    dpvm_close_managed_connection(rig.gpu);
}

static void contexts_and_buffers_run_out_cleanly(void **state)
{
    (void)state;
    struct rig rig = start(0);
    struct dpvm_connection *others[DPVM_MAX_CONTEXTS];

    unsigned count = 0;
    while ((others[count] = dpvm_open_sibling(rig.gpu)))
        count++;
    assert_error_has("contexts are in use");
    assert_int_equal(count + 1, dpvm_device_info(rig.gpu)->contexts);

    unsigned buffers = 0;
    while (dpvm_allocate(others[0], 1, DPVM_HOST_MEMORY))
        buffers++;
    assert_error_has("at most 1,024 allocations");
    assert_int_equal(buffers, 1024);

    while (count > 0)
        dpvm_close_managed_connection(others[--count]);
    assert_works(&rig);
    dpvm_close_managed_connection(rig.gpu);
}

static void no_page_leaks_wherever_ram_runs_out(void **state)
{
    (void)state;
    struct rig rig = start(0);
    int before = mappings;
    int failures = 0;

    for (bool succeeded = false; !succeeded; failures += !succeeded) {
        mappings_until_failure = failures;
        struct dpvm_connection *gpu = dpvm_open_sibling(rig.gpu);
        succeeded = gpu && dpvm_allocate(gpu, 3 * MIB, DPVM_HOST_MEMORY) &&
                    dpvm_allocate(gpu, 3 * MIB, DPVM_GPU_MEMORY);
        mappings_until_failure = -1;
        if (!succeeded)
            assert_error_has("out of host memory");

        dpvm_close_managed_connection(gpu);
        assert_int_equal(mappings, before);
        assert_int_equal(dpvm_device_info(rig.gpu)->free_memory_bytes, 4 * MIB);
    }
    assert_true(failures >= 8);
    dpvm_close_managed_connection(rig.gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_submission_costs_two_register_accesses),
        cmocka_unit_test(a_full_ring_waits_and_wraps_in_order),
        cmocka_unit_test(without_bus_mastering_there_is_no_dma),
        cmocka_unit_test(a_device_that_stops_answering_ends_the_wait),
        cmocka_unit_test(a_fault_is_described_and_the_context_recovers),
        cmocka_unit_test(a_fault_that_nobody_waited_for_is_not_lost),
        cmocka_unit_test(an_endless_kernel_is_no_hang_and_can_be_aborted),
        cmocka_unit_test(memory_is_not_freed_under_a_launch),
        cmocka_unit_test(a_paused_device_is_no_hang),
        cmocka_unit_test(survives_a_slow_reset),
        cmocka_unit_test(survives_late_dma),
        cmocka_unit_test(survives_lost_interrupts_and_gets_later_ones),
        cmocka_unit_test(survives_a_hang_and_runs_the_work_once),
        cmocka_unit_test(a_hang_after_earlier_work_is_reported_not_replayed),
        cmocka_unit_test(survives_all_four_together),
        cmocka_unit_test(gpu_memory_is_scrubbed_for_its_next_owner),
        cmocka_unit_test(freed_gaps_are_reused_and_merge),
        cmocka_unit_test(page_tables_hold_only_what_is_allocated),
        cmocka_unit_test(contexts_and_buffers_run_out_cleanly),
        cmocka_unit_test(no_page_leaks_wherever_ram_runs_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

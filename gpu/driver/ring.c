/*
 * Submitting work, and waiting for it. When all goes well a submission costs two register
 * accesses: the doorbell, and the acknowledgement of its interrupt. The rest goes through RAM.
 */
#include "gpu/driver/internal.h"

/* The number of the last finished submission. The device reports only its low half. */
uint64_t ring_completed(const struct gpu_context *context)
{
    struct gpu_ring *ring = context->ring.cpu;

    /* Acquire: whoever sees the fence must also see the results that came before it. */
    uint32_t fence = __atomic_load_n(&ring->fence, __ATOMIC_ACQUIRE);
    uint32_t unfinished = low32(context->submitted) - fence;
    return context->submitted - unfinished;
}

/* The index of the entry that the next submission will fill. */
static uint32_t ring_tail(const struct gpu_context *context)
{
    return (context->submitted - context->ring_origin) % GPU_RING_ENTRIES;
}

void ring_doorbell(struct gpu_context *context)
{
    /* The device runs entries until it reaches this index. */
    context_write(context, DPVM_REG_DOORBELL, ring_tail(context));
}

/* Sleeps until that submission is over, whether it finished or was dropped. */
static enum dpvm_status sleep_until(struct gpu_context *context, uint64_t fence, uint64_t deadline)
{
    struct gpu *gpu = context->gpu;

    while (ring_completed(context) < fence) {
        /* Never past the watchdog's next check: an interrupt can be lost. */
        uint64_t check = context->watchdog.next_check;
        if (context->interrupts_seen == gpu->interrupts &&
            !gpu_sleep(gpu, check < deadline ? check : deadline, true))
            return DPVM_INTERRUPTED;
        context->interrupts_seen = gpu->interrupts;

        if (ring_completed(context) < fence || watchdog_is_due(context))
            recovery_check(context);
        if (ring_completed(context) < fence && gpu_now(gpu) >= deadline)
            return DPVM_TIMED_OUT;
    }
    return DPVM_OK;
}

enum dpvm_status gpu_submit(struct gpu_context *context, uint64_t address, uint32_t bytes,
                            uint64_t *fence)
{
    /* One entry always stays free, or a full ring would look empty. */
    recovery_wait_while_stopping(context);
    while (context->submitted - ring_completed(context) == GPU_RING_ENTRIES - 1) {
        if (sleep_until(context, ring_completed(context) + 1, DPVM_FOREVER) != DPVM_OK)
            return DPVM_INTERRUPTED;
        recovery_wait_while_stopping(context);
    }

    /* After a failure the bindings are gone, and this work may count on them. */
    enum dpvm_status failure = context->unreported;
    context->unreported = DPVM_OK;
    if (failure != DPVM_OK)
        return failure;

    if (ring_completed(context) == context->submitted) {
        context->interrupts_seen = context->gpu->interrupts;
        watchdog_arm(context);
    }

    /* Fill the entry first, and only then tell the device that it is there. */
    struct gpu_ring *ring = context->ring.cpu;
    *fence = context->submitted + 1;
    ring->entries[ring_tail(context)] = (struct dpvm_ring_entry){address, bytes, low32(*fence)};
    context->outcomes[*fence % GPU_OUTCOMES] = DPVM_OK;
    context->submitted = *fence;
    ring_doorbell(context);
    return DPVM_OK;
}

enum dpvm_status gpu_wait(struct gpu_context *context, uint64_t fence, uint64_t timeout)
{
    if (fence == 0 || fence > context->submitted)
        return DPVM_INVALID;

    uint64_t now = gpu_now(context->gpu);
    uint64_t deadline = timeout < DPVM_FOREVER - now ? now + timeout : DPVM_FOREVER;
    enum dpvm_status status = sleep_until(context, fence, deadline);
    if (status != DPVM_OK || context->submitted - fence >= GPU_OUTCOMES)
        return status;

    status = (enum dpvm_status)context->outcomes[fence % GPU_OUTCOMES];
    if (status != DPVM_OK)
        context->unreported = DPVM_OK;
    return status;
}

enum dpvm_status gpu_wait_idle(struct gpu_context *context)
{
    /* A loop, because someone else may submit more while we sleep. */
    while (ring_completed(context) < context->submitted) {
        if (sleep_until(context, context->submitted, DPVM_FOREVER) != DPVM_OK)
            return DPVM_INTERRUPTED;
    }
    return DPVM_OK;
}

void gpu_interrupt(struct gpu *gpu)
{
    /*
     * Acknowledge every context, which saves asking IRQ_STATUS which one it was. The sleepers look
     * at their fences afterwards, so work that ends at this very moment is not missed.
     */
    gpu_write(gpu, DPVM_REG_IRQ_ACK, UINT32_MAX);
    gpu->interrupts++;
    gpu_wake(gpu);
}

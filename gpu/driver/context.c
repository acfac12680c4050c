/* A context is one user's share of the GPU: an address space, and a ring to submit work on. */
#include <stddef.h>

#include "gpu/driver/internal.h"

/* Low GPU addresses stay unmapped, so that a forgotten address faults. */
#define FIRST_ADDRESS (UINT64_C(1) << 20)

/* Hands the device the page tables and an empty ring. It needs bus addresses, not the CPU's. */
void context_start(struct gpu_context *context)
{
    struct gpu *gpu = context->gpu;
    uint64_t page_table = context->page_table.bus_address;
    uint64_t entries = context->ring.bus_address + offsetof(struct gpu_ring, entries);
    uint64_t fence = context->ring.bus_address + offsetof(struct gpu_ring, fence);

    /* Where the translation of each GPU address starts. */
    gpu_narrate(gpu, "page tables: write PAGE_TABLE = 0x%lx", page_table);
    context_write(context, DPVM_REG_PAGE_TABLE_LO, low32(page_table));
    context_write(context, DPVM_REG_PAGE_TABLE_HI, high32(page_table));

    /* Where the device finds work. */
    gpu_narrate(gpu, "ring: write RING_BASE = 0x%lx, RING_ENTRIES, WRITEBACK", entries);
    context_write(context, DPVM_REG_RING_BASE_LO, low32(entries));
    context_write(context, DPVM_REG_RING_BASE_HI, high32(entries));
    context_write(context, DPVM_REG_RING_ENTRIES, GPU_RING_ENTRIES);

    /* Where it reports finished work. Reading RAM is far cheaper than reading a register. */
    context_write(context, DPVM_REG_WRITEBACK_LO, low32(fence));
    context_write(context, DPVM_REG_WRITEBACK_HI, high32(fence));

    /* Last, because the device checks the registers above as RING_ENABLE rises. */
    gpu_narrate(gpu, "context %u: write CONTROL = RING_ENABLE | TRANSLATE", context->number);
    context_write(context, DPVM_REG_CONTROL, DPVM_CONTROL_RING_ENABLE | DPVM_CONTROL_TRANSLATE);
}

/* Gives back whatever the context has, even if it was only half made. */
static void destroy(struct gpu_context *context)
{
    struct gpu *gpu = context->gpu;
    struct gpu_dma self = context->self;

    memory_release_all(context);
    if (context->page_table.cpu)
        page_table_free(context);
    if (context->ring.cpu)
        gpu_dma_free(gpu, &context->ring);
    gpu->contexts_in_use &= ~(1U << context->number);
    gpu_dma_free(gpu, &self);
}

enum dpvm_status gpu_open(struct gpu *gpu, struct gpu_context **opened)
{
    unsigned number = 0;
    while (number < gpu->context_count && gpu->contexts_in_use & 1U << number)
        number++;
    if (number == gpu->context_count)
        return DPVM_NO_FREE_CONTEXT;

    struct gpu_dma self;
    if (!gpu_dma_allocate(gpu, &self, sizeof(struct gpu_context)))
        return DPVM_NO_HOST_MEMORY;

    struct gpu_context *context = self.cpu;
    context->gpu = gpu;
    context->number = number;
    context->self = self;
    context->addresses.start = FIRST_ADDRESS;
    context->addresses.end = UINT64_C(1) << DPVM_ADDRESS_BITS;
    gpu->contexts_in_use |= 1U << number;

    if (!gpu_dma_allocate(gpu, &context->page_table, DPVM_PAGE_BYTES) ||
        !gpu_dma_allocate(gpu, &context->ring, sizeof(struct gpu_ring))) {
        destroy(context);
        return DPVM_NO_HOST_MEMORY;
    }

    context_start(context);
    *opened = context;
    return DPVM_OK;
}

void gpu_close(struct gpu_context *context)
{
    /* The device must let go of the memory before anyone else can be given it. */
    recovery_stop(context);
    destroy(context);
}

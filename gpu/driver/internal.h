/* What the driver's files share with one another. */
#pragma once

#include "gpu/driver/driver.h"

/* What a read gives when no device answers it. */
#define NO_ANSWER UINT32_MAX

static inline uint32_t low32(uint64_t value)
{
    return (uint32_t)value;
}

static inline uint32_t high32(uint64_t value)
{
    return (uint32_t)(value >> 32);
}

/* Every context has the same registers, at its own distance from context 0's. */
static inline uint32_t context_read(struct gpu_context *context, enum dpvm_register reg)
{
    return gpu_read(context->gpu, reg + context->number * DPVM_CONTEXT_STRIDE);
}

static inline void context_write(struct gpu_context *context, enum dpvm_register reg,
                                 uint32_t value)
{
    gpu_write(context->gpu, reg + context->number * DPVM_CONTEXT_STRIDE, value);
}

/* A short sleep between two looks at something that raises no interrupt. */
static inline void gpu_nap(struct gpu *gpu)
{
    gpu_sleep(gpu, gpu_now(gpu) + GPU_MILLISECOND, false);
}

/* context.c */
void context_start(struct gpu_context *context);

/* memory.c */
void memory_release_all(struct gpu_context *context);

/* page_table.c */
bool page_table_map(struct gpu_context *context, uint64_t address, uint64_t bytes,
                    uint64_t first_entry);
void page_table_unmap(struct gpu_context *context, uint64_t address, uint64_t bytes);
void page_table_free(struct gpu_context *context);

/* ring.c */
uint64_t ring_completed(const struct gpu_context *context);
void ring_doorbell(struct gpu_context *context);

/* recovery.c */
void recovery_check(struct gpu_context *context);
void recovery_stop(struct gpu_context *context);
void recovery_wait_while_stopping(struct gpu_context *context);
void watchdog_arm(struct gpu_context *context);
bool watchdog_is_due(struct gpu_context *context);

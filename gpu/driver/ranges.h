/* A first-fit allocator of ranges of numbers. It hands out GPU addresses, and GPU memory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The caller supplies these records, so that the allocator needs no memory of its own. */
struct gpu_range {
    uint64_t start;
    uint64_t bytes;
    struct gpu_range *next;
};

struct gpu_space {
    uint64_t start;
    uint64_t end;
    uint64_t used;
    struct gpu_range *ranges; /* those in use, lowest first */
};

bool gpu_range_take(struct gpu_space *space, struct gpu_range *range, uint64_t bytes);
void gpu_range_return(struct gpu_space *space, struct gpu_range *range);

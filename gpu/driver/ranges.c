/* The ranges in use form a sorted list; what is free is the gaps between them. */
#include "gpu/driver/ranges.h"

bool gpu_range_take(struct gpu_space *space, struct gpu_range *range, uint64_t bytes)
{
    uint64_t gap = space->start;
    struct gpu_range **link = &space->ranges;

    while (*link && (*link)->start - gap < bytes) {
        gap = (*link)->start + (*link)->bytes;
        link = &(*link)->next;
    }
    if (space->end - gap < bytes)
        return false;

    *range = (struct gpu_range){.start = gap, .bytes = bytes, .next = *link};
    *link = range;
    space->used += bytes;
    return true;
}

void gpu_range_return(struct gpu_space *space, struct gpu_range *range)
{
    struct gpu_range **link = &space->ranges;

    while (*link != range)
        link = &(*link)->next;
    *link = range->next;
    space->used -= range->bytes;
}

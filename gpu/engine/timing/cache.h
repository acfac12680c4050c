/* A set-associative cache that evicts the least recently used line. It holds times, not data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct cache_line {
    uint64_t tag;      /* the line's number plus 1, so that zeroed memory is an empty cache */
    uint64_t ready_at; /* a hit on a line that is still on its way waits for it */
};

struct cache {
    uint32_t sets; /* 0 if there is no such cache */
    uint32_t ways;
    struct cache_line *lines; /* each set from the most recently used line to the least */
};

/* Returns false if there is no memory. Free `lines` afterwards. */
bool dpvm_cache_init(struct cache *cache, uint32_t lines, uint32_t ways);

/* Finds a line, or makes room for it. After a miss, the caller sets its `ready_at`. */
struct cache_line *dpvm_cache_touch(struct cache *cache, uint64_t line, bool *hit);

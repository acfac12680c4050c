/* The model's caches. */
#include "gpu/engine/timing/cache.h"

#include <stdlib.h>
#include <string.h>

bool dpvm_cache_init(struct cache *cache, uint32_t lines, uint32_t ways)
{
    *cache = (struct cache){0};
    if (lines == 0)
        return true;

    cache->ways = lines < ways ? lines : ways;
    cache->sets = lines / cache->ways;
    cache->lines = calloc(lines, sizeof *cache->lines);
    return cache->lines != NULL;
}

struct cache_line *dpvm_cache_touch(struct cache *cache, uint64_t line, bool *hit)
{
    struct cache_line *set = &cache->lines[line % cache->sets * cache->ways];
    uint32_t way = 0;

    while (way < cache->ways - 1 && set[way].tag != line + 1)
        way++;
    *hit = set[way].tag == line + 1;

    struct cache_line found = {line + 1, set[way].ready_at};
    memmove(set + 1, set, way * sizeof *set);
    set[0] = found;
    return set;
}

/* A picture of where in the domain or grid the cost and the divergence are. */
#pragma once

#include "gpu/engine/timing/timing.h"

struct heat_map;

/* `target` is the size in pixels of what a draw draws into, or NULL for a launch. */
struct heat_map *heat_map_create(const uint32_t target[2]);
void heat_map_add(struct heat_map *map, const struct dpvm_launch *launch,
                  const struct dpvm_warp_record *warp);

/* Also frees the map. */
void heat_map_save(struct heat_map *map, const char *path);

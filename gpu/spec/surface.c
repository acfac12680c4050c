/* The sizes and mip levels of surfaces. */
#include "gpu/spec/surface.h"

#include "gpu/spec/tables.h"

static uint32_t round_up(uint32_t value, uint32_t step)
{
    return (value + step - 1) / step * step;
}

static uint32_t halve(uint32_t side)
{
    return side > 1 ? side / 2 : 1;
}

static uint32_t least_pitch(const struct dpvm_surface *surface)
{
    return round_up(surface->width, surface->tiling == DPVM_TILED ? DPVM_TILE_WIDTH : 1);
}

static uint64_t level_bytes(const struct dpvm_surface *level)
{
    uint64_t rows = round_up(level->height, level->tiling == DPVM_TILED ? DPVM_TILE_HEIGHT : 1);
    return rows * level->pitch * dpvm_find_format(level->format)->bytes;
}

struct dpvm_surface dpvm_surface_level(const struct dpvm_surface *surface, uint32_t level)
{
    struct dpvm_surface result = *surface;
    result.levels = 1;
    if (result.pitch == 0)
        result.pitch = least_pitch(&result);

    for (; level > 0; level--) {
        result.address += level_bytes(&result);
        result.width = halve(result.width);
        result.height = halve(result.height);
        result.pitch = least_pitch(&result);
    }
    return result;
}

static bool is_valid_side(uint32_t side)
{
    return side >= 1 && side <= DPVM_MAX_SURFACE_SIDE;
}

static bool is_valid(const struct dpvm_surface *surface)
{
    if (!dpvm_find_format(surface->format) || surface->tiling > DPVM_TILED)
        return false;
    if (!is_valid_side(surface->width) || !is_valid_side(surface->height))
        return false;
    if (surface->pitch != 0 && surface->pitch < surface->width)
        return false;
    if (surface->tiling == DPVM_TILED && surface->pitch % DPVM_TILE_WIDTH != 0)
        return false;

    /* The last level is at least 1x1, so there is one for each bit of the longer side. */
    uint32_t most_levels = 32 - __builtin_clz(surface->width | surface->height);
    return surface->levels <= most_levels;
}

uint32_t dpvm_surface_bytes(const struct dpvm_surface *surface)
{
    if (!is_valid(surface))
        return 0;

    struct dpvm_surface last =
        dpvm_surface_level(surface, surface->levels ? surface->levels - 1 : 0);
    uint64_t bytes = last.address - surface->address + level_bytes(&last);
    return bytes <= DPVM_MAX_SLOT_BYTES ? bytes : 0;
}

/* Two panels side by side, cost and then idle lanes, with a cell for each group or block of groups.
 */
#include "host/profile/heat_map.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "host/profile/report.h"
#include "host/util/error.h"
#include "host/util/picture.h"

enum {
    MAX_CELLS = 512,  /* along each side */
    PANEL_SIDE = 768, /* the longer one */
    THINNEST_PANEL = 32,
    MARGIN = 8,
    SCALE_HEIGHT = 12,
};

struct cell {
    uint64_t warps;
    uint64_t pipe_clocks;
    uint64_t issues;
    uint64_t lanes;
};

struct heat_map {
    uint32_t cells[2]; /* across and down */
    double threads[2];
    struct cell grid[MAX_CELLS][MAX_CELLS];
};

struct heat_map *heat_map_create(void)
{
    struct heat_map *map = allocate(sizeof *map);
    map->cells[0] = map->cells[1] = 1;
    map->threads[0] = map->threads[1] = 1;
    return map;
}

/* A grid's layers in z fall on top of each other. */
void heat_map_add(struct heat_map *map, const struct dpvm_launch *launch,
                  const struct dpvm_warp_record *warp)
{
    uint32_t at[2];

    for (int axis = 0; axis < 2; axis++) {
        uint32_t groups = launch->groups[axis];
        map->cells[axis] = groups < MAX_CELLS ? groups : MAX_CELLS;
        map->threads[axis] = (double)groups * launch->group_size[axis];
        at[axis] = (uint64_t)warp->place.group[axis] * map->cells[axis] / groups;
    }

    struct cell *cell = &map->grid[at[1]][at[0]];
    cell->warps++;
    cell->pipe_clocks += warp->pipe_clocks;
    cell->issues += warp->issues;
    cell->lanes += warp->lanes;
}

/* From black at 0, through purple and orange, to pale yellow at 1. */
static void paint(struct picture *picture, uint32_t x, uint32_t y, double heat)
{
    static const uint8_t STOPS[][3] = {
        {0, 0, 8}, {80, 20, 120}, {190, 55, 90}, {250, 140, 20}, {255, 250, 190}};
    const int last = sizeof STOPS / sizeof *STOPS - 1;
    int stop = (int)fmin(heat * last, last - 1);
    double along = heat * last - stop;
    uint8_t *pixel = &picture->pixels[((size_t)y * picture->width + x) * 4];

    for (int channel = 0; channel < 3; channel++)
        pixel[channel] =
            (uint8_t)lround(STOPS[stop][channel] * (1 - along) + STOPS[stop + 1][channel] * along);
}

static double highest_cost(const struct heat_map *map)
{
    double highest = 0;
    for (uint32_t y = 0; y < map->cells[1]; y++)
        for (uint32_t x = 0; x < map->cells[0]; x++)
            highest = fmax(highest, ratio(map->grid[y][x].pipe_clocks, map->grid[y][x].warps));
    return highest;
}

void heat_map_save(struct heat_map *map, const char *path)
{
    double zoom = PANEL_SIDE / fmax(map->threads[0], map->threads[1]);
    uint32_t width = (uint32_t)fmax(THINNEST_PANEL, map->threads[0] * zoom);
    uint32_t height = (uint32_t)fmax(THINNEST_PANEL, map->threads[1] * zoom);
    double highest = highest_cost(map);

    /* What no warp covers, as in a sample, stays grey. */
    struct picture picture = {.width = 2 * width + MARGIN,
                              .height = height + MARGIN + SCALE_HEIGHT};
    size_t pixels = (size_t)picture.width * picture.height;
    picture.pixels = allocate(pixels * 4);
    for (size_t i = 0; i < pixels; i++)
        memcpy(&picture.pixels[i * 4], (uint8_t[]){128, 128, 128, 255}, 4);

    for (uint32_t y = 0; y < height; y++) {
        for (uint32_t x = 0; x < width; x++) {
            const struct cell *cell =
                &map->grid[y * map->cells[1] / height][x * map->cells[0] / width];
            if (cell->issues == 0)
                continue;
            paint(&picture, x, y, ratio(ratio(cell->pipe_clocks, cell->warps), highest));
            paint(&picture, width + MARGIN + x, y, 1 - report_lane_use(cell->lanes, cell->issues));
        }
    }
    for (uint32_t y = height + MARGIN; y < picture.height; y++)
        for (uint32_t x = 0; x < picture.width; x++)
            paint(&picture, x, y, ratio(x, picture.width - 1));

    picture_save(path, &picture);
    printf("\n%s: on the left, a warp's cost, from 0 to %.0f clocks; on the right, its idle lanes, "
           "from 0 to 100%%\n",
           path, highest);
    free(picture.pixels);
    free(map);
}

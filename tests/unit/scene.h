/* A small scene on the rig: one float output, a depth buffer, and vertices with a colour. */
#pragma once

#include <string.h>

#include "gpu/spec/counters.h"
#include "tests/unit/rig.h"

#define COPY(to, from)                                                                         \
    "mov " to ".x, " from ".x\n mov " to ".y, " from ".y\n mov " to ".z, " from ".z\n mov " to \
    ".w, " from ".w\n"
#define PASS_VERTEX ".stage vertex\n" COPY("o0", "v0") COPY("o1", "v1")
#define PASS_FRAGMENT ".stage fragment\n" COPY("o0", "v1")

struct point {
    float position[4];
    float colour[4];
};

static struct {
    uint32_t width;
    uint32_t height;
    float (*pixels)[4];
    float *depths;
} scene;

static inline void scene_program(enum dpvm_stage stage, const char *source)
{
    dpvm_cmd_select_stage(COMMANDS, stage);
    rig_program(source);
    dpvm_cmd_select_stage(COMMANDS, DPVM_STAGE_COMPUTE);
}

static inline void scene_start(uint32_t width, uint32_t height)
{
    scene.width = width;
    scene.height = height;
    scene.pixels = rig_allocate(width * height * sizeof *scene.pixels);
    scene.depths = rig_allocate(width * height * sizeof *scene.depths);
    for (uint32_t i = 0; i < width * height; i++)
        scene.depths[i] = 1;

    scene_program(DPVM_STAGE_VERTEX, PASS_VERTEX);
    scene_program(DPVM_STAGE_FRAGMENT, PASS_FRAGMENT);
    dpvm_cmd_set_out_fmt(COMMANDS, 0,
                         rig_surface(scene.pixels, DPVM_FORMAT_RGBA32F, width, height));
    dpvm_cmd_set_cond_out_fmt(COMMANDS, rig_surface(scene.depths, DPVM_FORMAT_R32F, width, height));
    dpvm_cmd_set_domain(COMMANDS, 0, 0, width, height);
    dpvm_cmd_set_viewport(COMMANDS, 0, 0, (float)width, (float)height, 0, 1);
}

/* A vertex at a place in the window. */
static inline struct point at_pixel(float x, float y, float depth, float red)
{
    return (struct point){
        {2 * x / (float)scene.width - 1, 2 * y / (float)scene.height - 1, depth, 1}, {red}};
}

/* Binds room for some vertices. */
static inline struct point *scene_points(uint32_t count)
{
    uint32_t bytes = count * sizeof(struct point);
    struct point *points = rig_allocate(bytes);

    for (uint32_t slot = 0; slot < 2; slot++)
        dpvm_cmd_set_attribute(COMMANDS, slot, rig_address(points) + 16 * slot, bytes - 16 * slot,
                               sizeof *points, DPVM_FORMAT_RGBA32F, DPVM_PER_VERTEX);
    return points;
}

#define scene_vertices(...)                                                            \
    memcpy(scene_points(sizeof((struct point[]){__VA_ARGS__}) / sizeof(struct point)), \
           (struct point[]){__VA_ARGS__}, sizeof((struct point[]){__VA_ARGS__}))

/* Three vertices that cover the whole scene, clockwise. */
#define EVERYWHERE(depth, red)                                                   \
    at_pixel(0, 0, depth, red), at_pixel(2 * (float)scene.width, 0, depth, red), \
        at_pixel(0, 2 * (float)scene.height, depth, red)

static inline void scene_add_colours(void)
{
    dpvm_cmd_set_blend(COMMANDS, 0, DPVM_FACTOR_ONE, DPVM_FACTOR_ONE, DPVM_BLEND_ADD,
                       DPVM_FACTOR_ONE, DPVM_FACTOR_ONE, DPVM_BLEND_ADD);
}

/* Draws, and returns the counters. */
static inline const uint64_t *scene_draw(uint32_t vertices)
{
    uint64_t *counters = rig_allocate(DPVM_COUNTER_COUNT * sizeof *counters);

    dpvm_cmd_init_perf_counters(COMMANDS);
    dpvm_cmd_start_perf_counters(COMMANDS);
    dpvm_cmd_draw(COMMANDS, vertices, 1, 0, 0);
    dpvm_cmd_flush_out_cache(COMMANDS);
    dpvm_cmd_flush_cond_out_cache(COMMANDS);
    dpvm_cmd_read_perf_counters(COMMANDS, rig_address(counters), DPVM_COUNTER_COUNT);
    rig_run();
    return counters;
}

/* Compares each pixel's red, as a digit, with rows that have spaces between. Then clears them. */
#define assert_picture(expected) assert_string_equal(scene_take_picture(), expected)

static inline const char *scene_take_picture(void)
{
    static char text[256];
    char *next = text;

    for (uint32_t i = 0; i < scene.width * scene.height; i++) {
        if (i > 0 && i % scene.width == 0)
            *next++ = ' ';
        *next++ = (char)('0' + (int)(scene.pixels[i][0] + 0.5F));
        scene.pixels[i][0] = 0;
    }
    *next = '\0';
    return text;
}

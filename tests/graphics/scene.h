/*
 * A scene: some draws, with all their state. tests/support/scene.py packs these structures, and one
 * block of data that holds every array. The numbers are those of the device's commands.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    SCENE_DRAWS = 32,
    SCENE_OUTPUTS = 2,
    SCENE_ATTRIBUTES = 8,
    SCENE_STAGES = 3, /* vertex, geometry and fragment */
    SCENE_PATH_BYTES = 512,
    SCENE_UNIFORMS_BINDING = 0,
    SCENE_TEXTURE_BINDING = 1,
    SCENE_BACKGROUND = 0x33, /* in every channel of the outputs at first. Depth starts at 1. */
};

/* A part of the data. An array that a draw lacks has no bytes. */
struct scene_array {
    uint32_t offset;
    uint32_t bytes;
};

struct scene_attribute {
    struct scene_array array;
    uint32_t stride;
    uint32_t format;
    uint32_t rate;
};

/* RGBA8, with each level after the last. */
struct scene_texture {
    struct scene_array texels;
    uint32_t width;
    uint32_t height;
    uint32_t levels;
    uint32_t sampling;
};

struct scene_viewport {
    float x;
    float y;
    float width;
    float height;
    float near;
    float far;
};

struct scene_box {
    int32_t x;
    int32_t y;
    uint32_t width;
    uint32_t height;
};

struct scene_equation {
    uint32_t source;
    uint32_t target;
    uint32_t op;
};

struct scene_draw {
    char shaders[SCENE_STAGES][SCENE_PATH_BYTES]; /* their files; the second may be "" */
    struct scene_array push;
    struct scene_array uniforms;
    struct scene_texture texture;

    uint32_t attribute_count;
    struct scene_attribute attributes[SCENE_ATTRIBUTES];
    struct scene_array indices;
    uint32_t index_bytes; /* 0 if it is not indexed */

    uint32_t topology;
    uint32_t count; /* of vertices, or of indices */
    uint32_t first;
    int32_t vertex_offset;
    uint32_t instances;
    uint32_t first_instance;

    struct scene_viewport viewport;
    struct scene_box scissor;
    uint32_t culled_faces;
    uint32_t front;

    uint32_t depth_test;
    uint32_t writes_depth;
    struct scene_equation colour;
    struct scene_equation alpha;
    float blend_constant[4];
    uint32_t channels;
};

struct scene {
    uint32_t width;
    uint32_t height;
    uint32_t outputs;
    uint32_t draw_count;
    struct scene_draw draws[];
};

/* One output, in RGBA8. */
struct scene_picture {
    char *pixels;
    size_t row_bytes;
};

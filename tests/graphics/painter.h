/*
 * What draws a scene. A program links one of two: tests/graphics/painter.c for our device, or
 * tests/vulkan/painter.c for lavapipe. Any failure ends the program.
 */
#pragma once

#include "tests/graphics/scene.h"

struct painter {
    const char *description;
    void *data;                           /* room for the scene's data */
    const struct scene_picture *pictures; /* its outputs */
};

/* Our engine is "jit" or "interp". */
struct painter painter_open(const struct scene *scene, size_t data_bytes, const char *engine,
                            unsigned threads);

/* Compiles the shaders. The data must be in place. */
void painter_load(const struct scene *scene);

/* Clears the outputs and draws. Returns when the pictures can be read. */
void painter_draw(const struct scene *scene);

/* What the parts of test_commands.c share. */
#pragma once

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "tests/unit/rig.h"

#define assert_floats(actual, ...) \
    assert_memory_equal(actual, ((float[]){__VA_ARGS__}), sizeof((float[]){__VA_ARGS__}))
#define assert_words(actual, ...) \
    assert_memory_equal(actual, ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))

/* Binds a zeroed output 0 and a domain of the same size. */
static void *output(uint32_t format, uint32_t width, uint32_t height)
{
    void *data = rig_allocate(width * height * sizeof(float[4]));
    dpvm_cmd_set_out_fmt(COMMANDS, 0, rig_surface(data, format, width, height));
    dpvm_cmd_set_domain(COMMANDS, 0, 0, width, height);
    return data;
}

static void *buffer(uint32_t slot, uint32_t bytes)
{
    void *data = rig_allocate(bytes);
    dpvm_cmd_set_buffer(COMMANDS, slot, rig_address(data), bytes);
    return data;
}

/* Binds the conditional buffer 1, 2, 3, NaN. */
static float *conditions(void)
{
    float *data = memcpy(rig_allocate(16), (float[]){1, 2, 3, NAN}, 16);
    dpvm_cmd_set_cond_out_fmt(COMMANDS, rig_surface(data, DPVM_FORMAT_R32F, 4, 1));
    return data;
}

static void start(void)
{
    dpvm_cmd_start_program(COMMANDS);
    rig_run();
}

/* PNG files. On failure, each function names the file and the cause, and ends the command. */
#pragma once

#include <stdint.h>

enum {
    PICTURE_MAX_SIDE = 16384
};

struct picture {
    uint32_t width;
    uint32_t height;
    uint8_t *pixels; /* red, green, blue and alpha bytes; the top row first; no padding */
};

/* Reads any kind of PNG. The caller frees the pixels. */
struct picture picture_load(const char *path);

void picture_save(const char *path, const struct picture *picture);

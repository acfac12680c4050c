/* Text on top of a frame, for screen.c. It is drawn just while the frame goes to the screen. */
#pragma once

#include <stdint.h>

#define OVERLAY_MAX_TEXT 1024

struct overlay {
    char text[OVERLAY_MAX_TEXT];
    uint32_t *covered; /* the pixels that it hides; room for the longest text */
};

void overlay_create(struct overlay *overlay);

/* A frame is `width` by `height` pixels. Text that does not fit is cut off. */
void overlay_draw(struct overlay *overlay, uint32_t *frame, unsigned width, unsigned height);
void overlay_erase(struct overlay *overlay, uint32_t *frame, unsigned width, unsigned height);

/* Drawing in a linear framebuffer of any pitch, depth and order of colours. */
#pragma once

#include "boot/record.h"
#include "kernel/base.h"

struct framebuffer {
    struct boot_framebuffer layout; /* its address is not used */
    uint8_t *memory;
    uint8_t *second_view; /* the same memory at another address, or NULL */
    size_t capacity;
};

/* Whether it exists, we can draw in it, and it has room for the text screen. */
bool framebuffer_is_usable(const struct boot_framebuffer *layout);
size_t framebuffer_size(const struct boot_framebuffer *layout);

/* Maps an adapter's memory for good. */
void framebuffer_map(struct framebuffer *screen, uint64_t address, size_t size);

/*
 * For a driver that sets modes: the layout, with blue first and a width that 8 divides, that best
 * shows such a picture within the adapter's memory and limits.
 */
void framebuffer_choose_layout(struct framebuffer *screen, unsigned width, unsigned height,
                               unsigned depth, unsigned max_width, unsigned max_height);

void framebuffer_clear(const struct framebuffer *screen);

/* In the centre. Of a picture that does not fit, every second pixel is drawn, or every third... */
void framebuffer_draw_picture(const struct framebuffer *screen, const uint32_t *pixels,
                              unsigned width, unsigned height);

/* One cell of the text screen, as at 0xB8000. The text is centred, and magnified if it fits. */
void framebuffer_draw_cell(const struct framebuffer *screen, unsigned index, uint16_t cell,
                           bool has_cursor);

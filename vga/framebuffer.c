/* Pixels and characters in a linear framebuffer. It is slow to read, so we only ever write. */
#include "vga/framebuffer.h"

#include <string.h>

#include "kernel/paging.h"
#include "vga/font.h"
#include "vga/text.h"

#define TEXT_WIDTH (TEXT_COLUMNS * GLYPH_WIDTH)
#define TEXT_HEIGHT (TEXT_ROWS * GLYPH_HEIGHT)
#define CURSOR_TOP 14
#define WIDTH_UNIT 8
#define TLB_ENTRIES 64 /* the fewest that QEMU's emulated TLB has; always a power of two */

static unsigned pixel_size(const struct boot_framebuffer *layout)
{
    return (layout->bits_per_pixel + 7) / 8;
}

static bool channel_fits(const struct boot_framebuffer *layout, struct boot_channel channel)
{
    return channel.bits >= 1 && channel.bits <= 16 &&
           channel.shift + channel.bits <= layout->bits_per_pixel;
}

bool framebuffer_is_usable(const struct boot_framebuffer *layout)
{
    return layout->address != 0 && layout->bits_per_pixel >= 15 && layout->bits_per_pixel <= 32 &&
           layout->width >= TEXT_WIDTH && layout->height >= TEXT_HEIGHT &&
           layout->pitch / pixel_size(layout) >= layout->width &&
           channel_fits(layout, layout->red) && channel_fits(layout, layout->green) &&
           channel_fits(layout, layout->blue);
}

size_t framebuffer_size(const struct boot_framebuffer *layout)
{
    return (size_t)layout->pitch * layout->height;
}

/*
 * Without KVM, QEMU finds a page in its TLB by the low bits of the page's number. If those are the
 * same for a copy's source and destination, each evicts the other at every step and the copy takes
 * twenty times as long. So we map the framebuffer twice, and write through a view that differs.
 */
static bool collide(const void *a, const void *b)
{
    uintptr_t pages_apart = (uintptr_t)a / PAGE_SIZE - (uintptr_t)b / PAGE_SIZE;

    return (pages_apart + 1) % TLB_ENTRIES <= 2;
}

void framebuffer_map(struct framebuffer *screen, uint64_t address, size_t size)
{
    screen->capacity = size;
    screen->memory = map_framebuffer(address, size);

    /* Mappings follow one another, so a small one in between moves the second view along. */
    map_framebuffer(address, MIN(size, TLB_ENTRIES / 2 * PAGE_SIZE));
    screen->second_view = map_framebuffer(address, size);
}

static unsigned shrunk(unsigned length, unsigned step)
{
    return (length + step - 1) / step;
}

void framebuffer_choose_layout(struct framebuffer *screen, unsigned width, unsigned height,
                               unsigned depth, unsigned max_width, unsigned max_height)
{
    struct boot_framebuffer *layout = &screen->layout;
    unsigned step = 1;

    *layout = (struct boot_framebuffer){
        .bits_per_pixel = depth,
        .red = {16, 8},
        .green = {8, 8},
        .blue = {0, 8},
    };
    do {
        layout->width = ROUND_UP(shrunk(width, step), WIDTH_UNIT);
        layout->height = shrunk(height, step);
        layout->pitch = layout->width * pixel_size(layout);
        step++;
    } while (layout->width > max_width || layout->height > max_height ||
             framebuffer_size(layout) > screen->capacity);
}

void framebuffer_clear(const struct framebuffer *screen)
{
    memset(screen->memory, 0, framebuffer_size(&screen->layout));
}

/* A level is repeated to 16 bits first, so that white stays white in a channel of more than 8. */
static inline uint32_t place(uint8_t level, struct boot_channel channel)
{
    return level * 0x101U >> (16 - channel.bits) << channel.shift;
}

static inline uint32_t encode(const struct boot_framebuffer *layout, uint32_t rgb)
{
    return place(rgb >> 16, layout->red) | place(rgb >> 8, layout->green) |
           place(rgb, layout->blue);
}

static inline void store(uint8_t *to, uint32_t pixel, unsigned size)
{
    if (size == sizeof pixel) {
        __builtin_memcpy(to, &pixel, sizeof pixel);
        return;
    }
    __builtin_memcpy(to, &pixel, 2);
    if (size == 3)
        to[2] = pixel >> 16;
}

/* Whether a frame's pixels can be copied as they are. */
static bool is_native(const struct boot_framebuffer *layout)
{
    return layout->bits_per_pixel == 32 && encode(layout, 0xff0000) == 0xff0000 &&
           encode(layout, 0x00ff00) == 0x00ff00 && encode(layout, 0x0000ff) == 0x0000ff;
}

/* An emulator pays for each turn of a loop, even of `rep movsq`, so a turn moves 32 pixels. */
static void copy_row(uint8_t *to, const uint32_t *from, unsigned count)
{
    const uint32_t *end = from + count;

    for (; end - from >= 32; from += 32, to += 32 * sizeof *from) {
#pragma GCC unroll 16
        for (unsigned i = 0; i < 32; i += 2)
            __builtin_memcpy(to + i * sizeof *from, from + i, 2 * sizeof *from);
    }
    memcpy(to, from, (end - from) * sizeof *from);
}

static void convert_row(struct boot_framebuffer layout, uint8_t *to, const uint32_t *from,
                        unsigned count, unsigned step)
{
    unsigned size = pixel_size(&layout);

    for (unsigned x = 0; x < count; x++)
        store(to + x * size, encode(&layout, from[x * step]), size);
}

void framebuffer_draw_picture(const struct framebuffer *screen, const uint32_t *pixels,
                              unsigned width, unsigned height)
{
    const struct boot_framebuffer *layout = &screen->layout;
    unsigned step = MAX(shrunk(width, layout->width), shrunk(height, layout->height));
    unsigned columns = shrunk(width, step);
    unsigned rows = shrunk(height, step);
    bool can_copy = step == 1 && is_native(layout);

    size_t offset = (size_t)(layout->height - rows) / 2 * layout->pitch +
                    (layout->width - columns) / 2 * pixel_size(layout);

    for (unsigned y = 0; y < rows; y++, offset += layout->pitch) {
        const uint32_t *from = pixels + (size_t)y * step * width;
        uint8_t *to = screen->memory + offset;

        if (screen->second_view && collide(to, from))
            to = screen->second_view + offset;

        if (can_copy)
            copy_row(to, from, columns);
        else
            convert_row(*layout, to, from, columns, step);
    }
}

/* A text colour's four bits are bright, red, green and blue. */
static uint32_t text_colour(unsigned colour)
{
    uint32_t channels = (colour >> 2 & 1) << 16 | (colour >> 1 & 1) << 8 | (colour & 1);

    return channels * 0xaa + (colour >> 3 & 1) * 0x555555;
}

void framebuffer_draw_cell(const struct framebuffer *screen, unsigned index, uint16_t cell,
                           bool has_cursor)
{
    const struct boot_framebuffer *layout = &screen->layout;
    unsigned size = pixel_size(layout);
    unsigned zoom = MIN(layout->width / TEXT_WIDTH, layout->height / TEXT_HEIGHT);
    size_t left = (layout->width - TEXT_WIDTH * zoom) / 2;
    size_t top = (layout->height - TEXT_HEIGHT * zoom) / 2;
    uint32_t ink = encode(layout, text_colour(cell >> 8));
    uint32_t paper = encode(layout, text_colour(cell >> 12));

    left += index % TEXT_COLUMNS * GLYPH_WIDTH * zoom;
    top += index / TEXT_COLUMNS * GLYPH_HEIGHT * zoom;

    for (unsigned y = 0; y < GLYPH_HEIGHT * zoom; y++) {
        uint8_t *to = screen->memory + (top + y) * layout->pitch + left * size;
        bool in_cursor = has_cursor && y / zoom >= CURSOR_TOP;
        uint8_t bits = in_cursor ? 0xff : font_glyphs[cell & 0xff][y / zoom];

        for (unsigned bit = 0x80; bit != 0; bit >>= 1) {
            for (unsigned copy = 0; copy < zoom; copy++, to += size)
                store(to, bits & bit ? ink : paper, size);
        }
    }
}

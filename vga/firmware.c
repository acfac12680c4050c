/*
 * The framebuffer that the loader got from VESA or GOP, for adapters that we cannot program.
 * Only the firmware could set that mode again, so we never leave it, and draw text in it too.
 */
#include "vga/adapter.h"
#include "vga/framebuffer.h"
#include "vga/text.h"

static struct framebuffer screen;

bool firmware_attach(const struct boot_framebuffer *layout)
{
    if (!framebuffer_is_usable(layout))
        return false;

    framebuffer_map(&screen, layout->address, framebuffer_size(layout));
    screen.layout = *layout;
    return true;
}

static bool firmware_set_mode(unsigned width, unsigned height)
{
    (void)width;
    (void)height;
    framebuffer_clear(&screen);
    return true;
}

static bool firmware_present(const uint32_t *pixels, unsigned width, unsigned height)
{
    framebuffer_draw_picture(&screen, pixels, width, height);
    return true;
}

static void firmware_show_text(void)
{
    text_show_on_framebuffer(&screen, NULL);
}

const struct display_driver firmware_driver = {
    .name = "firmware",
    .set_mode = firmware_set_mode,
    .present = firmware_present,
    .show_text = firmware_show_text,
};

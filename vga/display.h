/* The screen, whatever the adapter: set a mode, present frames, return to text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "boot/record.h"

#define DISPLAY_MAX_SIDE 4096

/* Puts text on the screen as the firmware left it. Needs nothing but the boot record. */
void display_early_init(const struct boot_framebuffer *firmware);

/* Chooses a driver, or else the firmware's framebuffer. PCI must have been scanned. */
void display_init(const struct boot_framebuffer *firmware, bool prefer_firmware);

/* NULL if no adapter can show pictures. */
const char *display_driver_name(void);

/*
 * Leaves text for pictures of this size; false if the adapter cannot show them. One that has no
 * such mode centres the picture, and shrinks it if it must.
 */
bool display_set_mode(unsigned width, unsigned height);

/*
 * Shows a frame of the mode's size: rows from the top, with no gaps, each pixel 0x..RRGGBB. It may
 * lie in the direct map or in the calling process, and is free again on return. May sleep.
 * False if the adapter failed, which the log explains.
 */
bool display_present(const uint32_t *pixels);

/* Brings the text back, with all that was written meanwhile. Harmless if it is showing. */
void display_show_text(void);

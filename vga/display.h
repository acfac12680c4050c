/* The screen, whatever the adapter: set a mode, present frames, return to text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Chooses a driver. PCI must have been scanned. */
void display_init(void);

/* Leaves text for pictures of this size. False if the adapter cannot show them. */
bool display_set_mode(unsigned width, unsigned height);

/* Shows a frame of the mode's size: rows from the top, with no gaps, each pixel 0x00RRGGBB. */
void display_present(const uint32_t *pixels);

/* Brings the text back, with all that was written meanwhile. Harmless if it is showing. */
void display_show_text(void);

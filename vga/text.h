/* The text screen: 80 by 25 characters at 0xB8000, or drawn in a framebuffer. */
#pragma once

#include <stddef.h>

#define TEXT_COLUMNS 80
#define TEXT_ROWS 25

struct framebuffer;

/* The text starts empty and hidden. */
void text_init(void);

/*
 * Understands \n (which also returns to the margin), \r, \b, \t, and the ANSI sequences ESC [ ...
 * A B C D H (move), J K (erase) and m (colour).
 */
void text_write(const char *text, size_t length);

/* Each draws all the text, and goes on drawing there. `flush`, if any, follows every change. */
void text_show_on_vga(void);
void text_show_on_framebuffer(const struct framebuffer *screen, void (*flush)(void));

/* While a picture is up, text is only remembered. */
void text_hide(void);

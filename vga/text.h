/* The text screen: 80 by 25 characters at 0xB8000. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TEXT_COLUMNS 80
#define TEXT_ROWS 25

void text_init(void);

/*
 * Understands \n (which also returns to the margin), \r, \b, \t, and the ANSI sequences ESC [ ...
 * A B C D H (move), J K (erase) and m (colour).
 */
void text_write(const char *text, size_t length);

/* While a picture is up, text is only remembered. It is drawn when it becomes visible again. */
void text_set_visible(bool visible);

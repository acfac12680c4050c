/* The terminal as a source of single key presses, for screen.c. */
#pragma once

#include <stdbool.h>

/* Turns off echo and line editing, until keys_end or the program's exit. */
void keys_begin(void);
void keys_end(void);

bool keys_pending(void);

/* Waits for a key: a character, or one of screen.h's SCREEN_KEY_ values. */
int keys_read(void);

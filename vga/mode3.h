/* The VGA's 80x25 colour text mode, which the BIOS calls mode 3. */
#pragma once

/* Loads the registers, the palette and the font. The text itself must be drawn again. */
void mode3_set(void);

void mode3_move_cursor(unsigned cell);

/* The font of font.asm. The leftmost pixel of a glyph's row is the byte's highest bit. */
#pragma once

#include <stdint.h>

#define GLYPHS 256
#define GLYPH_WIDTH 8
#define GLYPH_HEIGHT 16

extern const uint8_t font_glyphs[GLYPHS][GLYPH_HEIGHT];

; The 8x16 font: 256 glyphs of 16 bytes, a byte for each row.

PSF1_HEADER_SIZE equ 4

section .rodata
global font_glyphs
font_glyphs:
    incbin "font.psf", PSF1_HEADER_SIZE, 256 * 16

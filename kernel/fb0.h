/* Creates /dev/fb0, which vga/fb0.h describes. */
#pragma once

void fb0_init(void);

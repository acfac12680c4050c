/* The first picture: a Julia set that the kernel itself has the GPU draw. */
#pragma once

/* Returns, with text showing, when the user asks for the shell, or if there is no picture. */
void demo_run(void);

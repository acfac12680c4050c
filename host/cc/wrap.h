/* Text that glslang gets from memory, with directives that credit its lines to the user's file. */
#pragma once

#include "host/cc/glsl.h"

/* A path as it can stand in such a directive. */
char *quotable_name(const char *path);

/* Editors on Windows start a file with a byte order mark, which glslang does not know. */
const char *skip_byte_order_mark(const char *text);

struct bytes wrap_shader(const char *name, const char *text);

/* Makes a compute shader of a text that has only a Shadertoy-style mainImage function. */
struct bytes wrap_toy(const char *name, const char *text);

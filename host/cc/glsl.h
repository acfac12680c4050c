/* The compiler's front end, which is two other programs: glslangValidator and spirv-opt. */
#pragma once

#include <stddef.h>

#include "gpu/spec/graphics.h"
#include "host/util/process.h"

struct bytes {
    void *data; /* from malloc */
    size_t count;
};

/* By its name: a.vert, or a.vert.glsl, and so on. Any other is compute. */
enum dpvm_stage glsl_stage_of_file(const char *path);

/*
 * Each ends the command if the shader is refused, after the program's own messages. `glslang` is a
 * command that glsl_start has begun, and to which -D and -I options may have been added.
 */
void glsl_start(struct command *glslang);
struct bytes glsl_to_spirv(struct command *glslang, enum dpvm_stage stage, const char *path,
                           struct bytes text);
struct bytes optimize_spirv(const char *path, struct bytes module);

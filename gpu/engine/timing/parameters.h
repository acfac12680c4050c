/* The shape of the GPU that the timing model imitates. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct dpvm_parameters {
#define PARAMETER(name, ...) uint32_t name;
#include "gpu/engine/timing/parameters.def"
#undef PARAMETER
};

struct dpvm_parameter_info {
    const char *name; /* NULL after the last */
    uint32_t offset;  /* in struct dpvm_parameters */
    uint32_t least;
    uint32_t most;
    const char *meaning;
};

extern const struct dpvm_parameter_info dpvm_parameter_table[];
extern const struct dpvm_parameters dpvm_modern_preset;
extern const struct dpvm_parameters dpvm_g80_preset;

static inline uint32_t dpvm_parameter(const struct dpvm_parameters *parameters,
                                      const struct dpvm_parameter_info *info)
{
    return *(const uint32_t *)((const char *)parameters + info->offset);
}

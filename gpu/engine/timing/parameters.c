/* Expands parameters.def into its table and its two presets. */
#include "gpu/engine/timing/parameters.h"

#include <stddef.h>

const struct dpvm_parameter_info dpvm_parameter_table[] = {
#define PARAMETER(name, least, most, modern, g80, meaning) \
    {#name, offsetof(struct dpvm_parameters, name), least, most, meaning},
#include "gpu/engine/timing/parameters.def"
#undef PARAMETER
    {0},
};

const struct dpvm_parameters dpvm_modern_preset = {
#define PARAMETER(name, least, most, modern, g80, meaning) .name = modern,
#include "gpu/engine/timing/parameters.def"
#undef PARAMETER
};

const struct dpvm_parameters dpvm_g80_preset = {
#define PARAMETER(name, least, most, modern, g80, meaning) .name = g80,
#include "gpu/engine/timing/parameters.def"
#undef PARAMETER
};

/* The numbers of gpu/spec/ that a driver needs and that are in no table. */
#pragma once

#include <stdint.h>

struct spec_constant {
    const char *name; /* without DPVM_ */
    uint64_t value;
};

/* Ends with a row of zeroes. */
extern const struct spec_constant spec_constants[];

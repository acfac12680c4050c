/* Seeded random programs that use the whole instruction set. */
#pragma once

#include <stdint.h>

#include "gpu/spec/program.h"

enum {
    GENERATED_INSTRUCTIONS = 1024, /* at most */
    GENERATED_SLOTS = 2,           /* of each kind */
};

/* A number below `limit`, from the sequence that `seed` is at. */
uint32_t random_below(uint64_t *seed, uint32_t limit);

/* Often a value at which arithmetic has an edge. */
uint32_t random_word(uint64_t *seed);

/* The program always ends. It has room for GENERATED_INSTRUCTIONS. */
void generate_program(uint64_t *seed, bool over_domain, struct dpvm_program *program);

/* One numbering for all that a program can reach, so that a set of slots is a 64-bit mask. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    DPVM_INPUTS = 16,
    DPVM_IMAGES = 16,
    DPVM_BUFFERS = 16,
    DPVM_OUTPUTS = 4,
};

enum dpvm_slot {
    DPVM_SLOT_INPUT = 0,
    DPVM_SLOT_IMAGE = DPVM_SLOT_INPUT + DPVM_INPUTS,
    DPVM_SLOT_BUFFER = DPVM_SLOT_IMAGE + DPVM_IMAGES,
    DPVM_SLOT_OUTPUT = DPVM_SLOT_BUFFER + DPVM_BUFFERS,
    DPVM_SLOT_CONDITIONAL = DPVM_SLOT_OUTPUT + DPVM_OUTPUTS,
    DPVM_SLOT_FLOAT_CONSTANTS,
    DPVM_SLOT_INT_CONSTANTS,
    DPVM_SLOT_BOOL_CONSTANTS,
    DPVM_SLOT_PROGRAM,
    DPVM_SLOT_SHARED, /* these two are inside the processors, and need no binding */
    DPVM_SLOT_PRIVATE,
    DPVM_SLOT_COUNT,

    /* Vertex fetch reads these. No program names them, so they need no bit in a mask. */
    DPVM_SLOT_INDICES = 64,
    DPVM_SLOT_ATTRIBUTE,
};

static inline uint64_t dpvm_slot_bit(unsigned slot)
{
    return UINT64_C(1) << slot;
}

/* Writes a name such as "output 0", and returns the number of the command that binds it, or 0. */
uint32_t dpvm_slot_describe(unsigned slot, char *name, size_t size);

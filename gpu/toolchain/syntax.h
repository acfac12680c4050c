/* The spellings that the assembler reads and the disassembler writes. */
#pragma once

#include <stdint.h>

struct dpvm_slot_kind {
    const char *directive; /* .buffer */
    const char *prefix;    /* buf */
    uint32_t first;        /* enum dpvm_slot */
    uint32_t count;
};

/* Ends with a row of zeroes. */
extern const struct dpvm_slot_kind dpvm_slot_kinds[];

/* Takes an input's, an image's, a buffer's or an output's slot. */
const struct dpvm_slot_kind *dpvm_slot_kind_of(uint32_t slot);

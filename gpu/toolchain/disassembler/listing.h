/* What the disassembler's two halves share. */
#pragma once

#include "gpu/toolchain/instruction_text.h"
#include "gpu/toolchain/symbols.h"
#include "gpu/toolchain/syntax.h"

struct listing {
    const struct dpvm_elf *elf;
    FILE *out;
    struct dpvm_symbols names; /* the ones that are taken */
    bool out_of_memory;
};

/* Takes a name if the assembler would accept it as a new one. The text must last. */
bool listing_take_name(struct listing *listing, const char *name);

/* Writes all the directives. */
void listing_declare(struct listing *listing);

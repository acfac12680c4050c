/* The disassembler. What it writes assembles to the same program and declarations. */
#pragma once

#include <stdio.h>

#include "gpu/spec/elf.h"

enum {
    DPVM_INSTRUCTION_TEXT_BYTES = 160
};

/* Writes any instruction, valid or not, on its own: a break shows a depth, and a call an index. */
void dpvm_format_instruction(const struct dpvm_instruction *instruction,
                             char text[DPVM_INSTRUCTION_TEXT_BYTES]);

/* Writes a whole kernel, with its source lines as comments. Returns false if memory runs out. */
bool dpvm_disassemble(const struct dpvm_elf *elf, FILE *out);

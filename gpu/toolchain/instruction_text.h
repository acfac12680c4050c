/* The pieces of an instruction as text, for the disassembler. Each takes only what is valid. */
#pragma once

#include "gpu/toolchain/disassembler.h"

/* A line that is being written. A zeroed one is empty. */
struct dpvm_text {
    char characters[DPVM_INSTRUCTION_TEXT_BYTES];
    size_t length;
};

/* The class says how to spell a number, and whether a register is whole. */
void dpvm_text_operand(struct dpvm_text *text, const struct dpvm_operand *operand,
                       enum dpvm_operand_class class);

/* Everything but the operands: (!p0) add.f (8|M16) */
void dpvm_text_operation(struct dpvm_text *text, const struct dpvm_instruction *instruction);

bool dpvm_is_valid_instruction(const struct dpvm_instruction *instruction);

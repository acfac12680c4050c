/* The spellings that the assembler reads and the disassembler writes. Lists end with zeroes. */
#pragma once

#include "gpu/spec/elf.h"

#define DPVM_COMPONENT_LETTERS "xyzw"

struct dpvm_slot_kind {
    const char *directive; /* .buffer */
    const char *prefix;    /* buf */
    uint32_t first;        /* enum dpvm_slot */
    uint32_t count;
};

extern const struct dpvm_slot_kind dpvm_slot_kinds[];

/* Takes an input's, an image's, a buffer's or an output's slot. */
const struct dpvm_slot_kind *dpvm_slot_kind_of(uint32_t slot);

/* Numbered operands, such as r0 to r127. */
struct dpvm_operand_bank {
    const char *prefix;
    const char *noun;
    enum dpvm_operand_kind kind;
    uint32_t first; /* the operand's index for number 0 */
    uint32_t count;
    uint32_t components;
};

extern const struct dpvm_operand_bank dpvm_banks[];

/* The bank of a word such as r7, or NULL. The number may be too large for the bank. */
const struct dpvm_operand_bank *dpvm_find_bank(const char *word, size_t length, uint32_t *number);

/* A word that stands for a number. */
struct dpvm_keyword {
    const char *name;
    uint32_t value;
};

extern const struct dpvm_keyword dpvm_memory_keywords[];   /* enum dpvm_operand_kind */
extern const struct dpvm_keyword dpvm_scalar_keywords[];   /* a scalar number */
extern const struct dpvm_keyword dpvm_sampling_keywords[]; /* a DPVM_SAMPLE_ bit */

const char *dpvm_keyword_for(const struct dpvm_keyword *keywords, uint32_t value);

/* Compares a word, in any letter case, with a spelling in lower case. */
bool dpvm_spells(const char *word, size_t length, const char *spelling);

/* Whether the language itself gives a word a meaning as an operand. */
bool dpvm_is_reserved(const char *word, size_t length);

/* For each enum dpvm_operand_class, and then zeroes. */
struct dpvm_class_text {
    const char *name;
    const char *takes;
};

extern const struct dpvm_class_text dpvm_class_texts[];

enum {
    DPVM_TYPE_NAME_BYTES = 16
};

/* Writes GLSL's name for a uniform's type and shape, such as ivec3 or mat2x4. */
void dpvm_uniform_type_name(const struct dpvm_elf_uniform *uniform,
                            char name[DPVM_TYPE_NAME_BYTES]);

/* Sets the strides that leave no gaps. That of an axis with only one step is 0. */
void dpvm_uniform_pack(struct dpvm_elf_uniform *uniform);

/* The operand that reads a uniform's word or bit. */
struct dpvm_operand dpvm_operand_at(uint32_t slot, uint32_t offset);

/* What an instruction does to the nesting. An `else` neither opens nor closes. */
bool dpvm_opens_construct(uint32_t opcode);
bool dpvm_closes_construct(uint32_t opcode);

/* Whether a `break` or a `continue` that names nothing stops at a construct with this opener. */
bool dpvm_is_default_target(uint32_t jump, uint32_t opener);

/* The spellings that the assembler reads and the disassembler writes. */
#include "gpu/toolchain/syntax.h"

#include "gpu/spec/slots.h"

const struct dpvm_slot_kind dpvm_slot_kinds[] = {
    {".input", "in", DPVM_SLOT_INPUT, DPVM_INPUTS},
    {".image", "img", DPVM_SLOT_IMAGE, DPVM_IMAGES},
    {".buffer", "buf", DPVM_SLOT_BUFFER, DPVM_BUFFERS},
    {".output", "o", DPVM_SLOT_OUTPUT, DPVM_OUTPUTS},
    {0},
};

const struct dpvm_slot_kind *dpvm_slot_kind_of(uint32_t slot)
{
    const struct dpvm_slot_kind *kind = dpvm_slot_kinds;
    while (slot >= kind->first + kind->count)
        kind++;
    return kind;
}

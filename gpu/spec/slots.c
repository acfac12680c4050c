/* Names for slots, for messages. */
#include "gpu/spec/slots.h"

#include "gpu/spec/commands.h"

static const struct {
    unsigned first;
    unsigned count;
    const char *name;
    uint32_t command;
} KINDS[] = {
    {DPVM_SLOT_INPUT, DPVM_INPUTS, "input", DPVM_CMD_SET_INP_FMT},
    {DPVM_SLOT_IMAGE, DPVM_IMAGES, "image", DPVM_CMD_SET_IMAGE},
    {DPVM_SLOT_BUFFER, DPVM_BUFFERS, "buffer", DPVM_CMD_SET_BUFFER},
    {DPVM_SLOT_OUTPUT, DPVM_OUTPUTS, "output", DPVM_CMD_SET_OUT_FMT},
    {DPVM_SLOT_CONDITIONAL, 1, "the conditional buffer", DPVM_CMD_SET_COND_OUT_FMT},
    {DPVM_SLOT_FLOAT_CONSTANTS, 1, "the float constant buffer", DPVM_CMD_SET_CONSTF_FMT},
    {DPVM_SLOT_INT_CONSTANTS, 1, "the integer constant buffer", DPVM_CMD_SET_CONSTI_FMT},
    {DPVM_SLOT_BOOL_CONSTANTS, 1, "the Boolean constant buffer", DPVM_CMD_SET_CONSTB_FMT},
    {DPVM_SLOT_PROGRAM, 1, "the program", DPVM_CMD_SET_INST_FMT},
    {DPVM_SLOT_SHARED, 1, "shared memory", 0},
    {DPVM_SLOT_PRIVATE, 1, "private memory", 0},
    {DPVM_SLOT_INDICES, 1, "the index buffer", DPVM_CMD_SET_INDICES},
    {DPVM_SLOT_ATTRIBUTE, DPVM_ATTRIBUTES, "attribute", DPVM_CMD_SET_ATTRIBUTE},
};

uint32_t dpvm_slot_describe(unsigned slot, char *name, size_t size)
{
    for (size_t i = 0; i < sizeof KINDS / sizeof *KINDS; i++) {
        unsigned index = slot - KINDS[i].first;
        if (index >= KINDS[i].count)
            continue;

        if (KINDS[i].count > 1)
            __builtin_snprintf(name, size, "%s %u", KINDS[i].name, index);
        else
            __builtin_snprintf(name, size, "%s", KINDS[i].name);
        return KINDS[i].command;
    }
    __builtin_snprintf(name, size, "slot %u", slot);
    return 0;
}

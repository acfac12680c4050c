/* The memory behind a kernel's uniforms: the three constant buffers, and any uniform blocks. */
#include <string.h>

#include "gpu/runtime/internal.h"

enum {
    CONSTANT_BYTES = DPVM_COMPONENTS * sizeof(uint32_t)
};

static bool provide(struct dpvm_kernel *kernel, uint32_t slot, uint32_t bytes)
{
    kernel->owned[slot] = dpvm_allocate(kernel->connection, bytes, DPVM_HOST_MEMORY);
    kernel->bound[slot] = kernel->owned[slot];
    return kernel->owned[slot] != NULL;
}

static bool holds_uniforms(const struct dpvm_elf *elf, const struct dpvm_resource *resource)
{
    uint32_t slot = resource->declared->slot;
    bool found = resource->declared->flags & DPVM_RESOURCE_UNIFORMS;

    for (uint32_t i = 0; i < elf->uniform_count; i++)
        found |= elf->uniforms[i].slot == slot;
    for (uint32_t i = 0; i < elf->default_count; i++)
        found |= elf->defaults[i].slot == slot;
    return found && resource->kind == DPVM_KIND_BUFFER;
}

/* The offset counts bits in the Boolean constants, and bytes elsewhere. */
void dpvm_store_word(struct dpvm_kernel *kernel, uint32_t slot, uint32_t offset, uint32_t value)
{
    uint32_t *words = kernel->bound[slot]->data;

    if (slot != DPVM_SLOT_BOOL_CONSTANTS)
        words[offset / sizeof *words] = value;
    else if (value)
        *words |= 1U << offset;
    else
        *words &= ~(1U << offset);
}

bool dpvm_create_uniforms(struct dpvm_kernel *kernel)
{
    const struct dpvm_elf *elf = &kernel->elf;

    if (!provide(kernel, DPVM_SLOT_FLOAT_CONSTANTS, DPVM_FLOAT_CONSTANTS * CONSTANT_BYTES) ||
        !provide(kernel, DPVM_SLOT_INT_CONSTANTS, DPVM_INT_CONSTANTS * CONSTANT_BYTES) ||
        !provide(kernel, DPVM_SLOT_BOOL_CONSTANTS, sizeof(uint32_t)))
        return false;

    for (const struct dpvm_resource *each = kernel->resources; each->name; each++) {
        if (holds_uniforms(elf, each) &&
            !provide(kernel, each->declared->slot, each->declared->least_bytes))
            return false;
    }

    for (uint32_t i = 0; i < elf->default_count; i++) {
        const struct dpvm_elf_default *word = &elf->defaults[i];
        dpvm_store_word(kernel, word->slot, word->offset, word->value);
    }
    return true;
}

void dpvm_bind_uniforms(struct dpvm_commands *commands, const struct dpvm_kernel *kernel)
{
    const struct dpvm_memory *const *bound = kernel->bound;

    dpvm_enter_stage(commands, kernel);
    dpvm_cmd_set_constf_fmt(commands, bound[DPVM_SLOT_FLOAT_CONSTANTS]->address,
                            DPVM_FLOAT_CONSTANTS);
    dpvm_cmd_set_consti_fmt(commands, bound[DPVM_SLOT_INT_CONSTANTS]->address, DPVM_INT_CONSTANTS);
    dpvm_cmd_set_constb_fmt(commands, bound[DPVM_SLOT_BOOL_CONSTANTS]->address);
    dpvm_cmd_inv_constf_cache(commands);
    dpvm_cmd_inv_consti_cache(commands);
    dpvm_cmd_inv_constb_cache(commands);

    for (uint32_t i = 0; i < DPVM_BUFFERS; i++) {
        const struct dpvm_memory *block = bound[DPVM_SLOT_BUFFER + i];
        if (block)
            dpvm_cmd_set_buffer(commands, i, block->address, block->bytes);
    }
    dpvm_leave_stage(commands, kernel);
}

int dpvm_set_push_constants(struct dpvm_kernel *kernel, const void *block, size_t bytes)
{
    const struct dpvm_elf_push *push = kernel->elf.push;

    if (kernel->elf.push_count == 0)
        return dpvm_fail(DPVM_INVALID, "the kernel has no push constants, or never reads them");
    if (bytes > push->bytes)
        return dpvm_fail(DPVM_INVALID, "the kernel has %u bytes of push constants, not %zu",
                         push->bytes, bytes);

    char *constants = kernel->bound[DPVM_SLOT_FLOAT_CONSTANTS]->data;
    memcpy(constants + push->offset, block, bytes);
    return DPVM_OK;
}

int dpvm_use_uniform_block(struct dpvm_kernel *kernel, const char *name,
                           const struct dpvm_memory *memory)
{
    const struct dpvm_resource *buffer = dpvm_find_buffer_for(kernel, name, memory);
    if (!buffer)
        return DPVM_INVALID;
    if (!memory->data)
        return dpvm_fail(DPVM_INVALID, "the uniform block %s needs host memory", buffer->name);

    kernel->bound[buffer->declared->slot] = memory;
    return DPVM_OK;
}

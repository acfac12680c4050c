/* The numbers of gpu/spec/ that a driver needs and that are in no table. */
#include "host/spec/constants.h"

#include "gpu/spec/commands.h"
#include "gpu/spec/memory.h"
#include "gpu/spec/program.h"
#include "gpu/spec/registers.h"

#define CONSTANT(NAME) #NAME, DPVM_##NAME

const struct spec_constant spec_constants[] = {
    {CONSTANT(PCI_VENDOR)},
    {CONSTANT(PCI_DEVICE)},
    {CONSTANT(PCI_CLASS)},
    {CONSTANT(ID)},
    {CONSTANT(VERSION)},
    {CONSTANT(BAR_BYTES)},
    {CONSTANT(MAX_CONTEXTS)},
    {CONSTANT(CONTEXT_BASE)},
    {CONSTANT(CONTEXT_STRIDE)},
    {CONSTANT(MIN_RING_ENTRIES)},
    {CONSTANT(MAX_RING_ENTRIES)},
    {CONSTANT(PAGE_SHIFT)},
    {CONSTANT(PAGE_BYTES)},
    {CONSTANT(TABLE_SHIFT)},
    {CONSTANT(TABLE_ENTRIES)},
    {CONSTANT(TABLE_LEVELS)},
    {CONSTANT(ADDRESS_BITS)},
    {CONSTANT(PTE_VALID)},
    {CONSTANT(PTE_WRITABLE)},
    {CONSTANT(PTE_GPU_MEMORY)},
    {CONSTANT(PTE_ADDRESS)},
    {CONSTANT(HEADER_NUMBER)},
    {CONSTANT(HEADER_WORDS_SHIFT)},
    {CONSTANT(LINEAR)},
    {CONSTANT(TILED)},
    {CONSTANT(TILE_WIDTH)},
    {CONSTANT(TILE_HEIGHT)},
    {CONSTANT(SAMPLE_FETCH4)},
    {CONSTANT(SAMPLE_BILINEAR)},
    {CONSTANT(SAMPLE_REPEAT_X)},
    {CONSTANT(SAMPLE_REPEAT_Y)},
    {CONSTANT(SAMPLE_MIPMAP)},
    {CONSTANT(SAMPLE_TRILINEAR)},
    {CONSTANT(PROGRAM_MAGIC)},
    {CONSTANT(PROGRAM_VERSION)},
    {CONSTANT(LANES)},
    {0},
};

/* What a driver lays out in RAM for the device to read: ring entries and page tables. */
#pragma once

#include <stdint.h>

/* One submission. The driver writes it, then moves DOORBELL past it. */
struct dpvm_ring_entry {
    uint64_t address; /* the command buffer's GPU address, a multiple of 4 */
    uint32_t bytes;   /* its length, a multiple of 4 */
    uint32_t fence;   /* what FENCE becomes when its last command has finished */
};

enum {
    DPVM_MIN_RING_ENTRIES = 2, /* one always stays free, or full would look like empty */
    DPVM_MAX_RING_ENTRIES = 65536,
};

/*
 * A GPU address has 39 bits: three 9-bit indices into three levels of tables, then 12 bits within
 * the page. A table is one page of guest RAM, holding 512 entries of 64 bits.
 */
enum {
    DPVM_PAGE_SHIFT = 12,
    DPVM_PAGE_BYTES = 1 << DPVM_PAGE_SHIFT,
    DPVM_TABLE_SHIFT = 9,
    DPVM_TABLE_ENTRIES = 1 << DPVM_TABLE_SHIFT,
    DPVM_TABLE_LEVELS = 3,
    DPVM_ADDRESS_BITS = DPVM_PAGE_SHIFT + DPVM_TABLE_LEVELS * DPVM_TABLE_SHIFT,
};

/* The bits of an entry. Only VALID and the address count in the upper two levels. */
enum {
    DPVM_PTE_VALID = 1 << 0,
    DPVM_PTE_WRITABLE = 1 << 1,
    DPVM_PTE_GPU_MEMORY = 1 << 2, /* the address is an offset in GPU memory, not a bus address */
};
#define DPVM_PTE_ADDRESS UINT64_C(0x000ffffffffff000)

/* Level 2 is the top table, and level 0 holds the pages. */
static inline unsigned dpvm_table_index(uint64_t address, int level)
{
    return (address >> (DPVM_PAGE_SHIFT + level * DPVM_TABLE_SHIFT)) % DPVM_TABLE_ENTRIES;
}

/* The parts of ELF64 that a kernel's file uses. A freestanding build has no <elf.h>. */
#pragma once

#include <stdint.h>

enum {
    ELF64_EXECUTABLE = 2,
    ELF64_SEGMENT_LOAD = 1,
    ELF64_SEGMENT_NOTE = 4,
    ELF64_NOTE_ALIGNMENT = 4,
};

struct elf64_header {
    uint8_t identity[16];
    uint16_t type;
    uint16_t machine;
    uint32_t version;
    uint64_t entry;
    uint64_t segments_offset;
    uint64_t sections_offset;
    uint32_t flags;
    uint16_t header_bytes;
    uint16_t segment_bytes;
    uint16_t segment_count;
    uint16_t section_bytes;
    uint16_t section_count;
    uint16_t names_section;
};

struct elf64_segment {
    uint32_t type;
    uint32_t flags;
    uint64_t offset;
    uint64_t virtual_address;
    uint64_t physical_address;
    uint64_t file_bytes;
    uint64_t memory_bytes;
    uint64_t alignment;
};

/* The owner's name follows, and then the data. Each is padded. */
struct elf64_note {
    uint32_t owner_bytes;
    uint32_t data_bytes;
    uint32_t type;
};

static inline uint64_t elf64_note_padded(uint64_t bytes)
{
    return (bytes + ELF64_NOTE_ALIGNMENT - 1) / ELF64_NOTE_ALIGNMENT * ELF64_NOTE_ALIGNMENT;
}

/*
 * Lays a kernel out as an ELF file: the headers, the program, then the notes. Loaders go by the two
 * segments. The sections describe the same bytes again, for readelf and objcopy.
 */
#include "gpu/toolchain/elf_writer.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/spec/elf64.h"

enum {
    SEGMENT_PROGRAM,
    SEGMENT_NOTES,
    SEGMENT_COUNT
};

enum {
    SECTION_PROGRAM = 1, /* ELF keeps section 0 empty */
    SECTION_NOTES,
    SECTION_NAMES,
    SECTION_COUNT
};

static const char SECTION_NAME[SECTION_COUNT][12] = {"", ".text", ".note.dpvm", ".shstrtab"};

/* All that comes before the program. */
struct front {
    struct elf64_header header;
    struct elf64_segment segments[SEGMENT_COUNT];
    Elf64_Shdr sections[SECTION_COUNT];
    char names[sizeof SECTION_NAME];
};

static const struct elf64_header HEADER = {
    .identity = DPVM_ELF_IDENTITY,
    .type = ELF64_EXECUTABLE,
    .machine = DPVM_ELF_MACHINE,
    .version = EV_CURRENT,
    .segments_offset = offsetof(struct front, segments),
    .sections_offset = offsetof(struct front, sections),
    .flags = DPVM_ELF_VERSION,
    .header_bytes = sizeof(struct elf64_header),
    .segment_bytes = sizeof(struct elf64_segment),
    .segment_count = SEGMENT_COUNT,
    .section_bytes = sizeof(Elf64_Shdr),
    .section_count = SECTION_COUNT,
    .names_section = SECTION_NAMES,
};

static Elf64_Shdr section(int index, uint32_t type, size_t offset, size_t bytes)
{
    return (Elf64_Shdr){
        .sh_name = index * sizeof *SECTION_NAME,
        .sh_type = type,
        .sh_flags = type == SHT_PROGBITS ? SHF_ALLOC | SHF_EXECINSTR : 0,
        .sh_offset = offset,
        .sh_size = bytes,
        .sh_addralign = sizeof(uint32_t),
    };
}

static struct elf64_segment segment(uint32_t type, size_t offset, size_t bytes)
{
    return (struct elf64_segment){
        .type = type,
        .flags = type == ELF64_SEGMENT_LOAD ? PF_R | PF_X : PF_R,
        .offset = offset,
        .file_bytes = bytes,
        .memory_bytes = type == ELF64_SEGMENT_LOAD ? bytes : 0,
        .alignment = sizeof(uint32_t),
    };
}

static void write_front(struct front *front, size_t program_bytes, size_t notes_bytes)
{
    size_t program = sizeof *front;
    size_t notes = program + program_bytes;

    front->header = HEADER;
    front->segments[SEGMENT_PROGRAM] = segment(ELF64_SEGMENT_LOAD, program, program_bytes);
    front->segments[SEGMENT_NOTES] = segment(ELF64_SEGMENT_NOTE, notes, notes_bytes);

    front->sections[SECTION_PROGRAM] =
        section(SECTION_PROGRAM, SHT_PROGBITS, program, program_bytes);
    front->sections[SECTION_NOTES] = section(SECTION_NOTES, SHT_NOTE, notes, notes_bytes);
    front->sections[SECTION_NAMES] =
        section(SECTION_NAMES, SHT_STRTAB, offsetof(struct front, names), sizeof front->names);
    memcpy(front->names, SECTION_NAME, sizeof SECTION_NAME);
}

/* Returns the size of the notes. With nowhere to write them, it only measures. */
static size_t write_notes(const struct dpvm_elf *elf, char *to)
{
    size_t at = 0;

    for (int kind = 0; kind < DPVM_NOTE_COUNT; kind++) {
        size_t bytes = (size_t)elf->counts[kind] * dpvm_note_record_bytes[kind];
        struct elf64_note note = {sizeof DPVM_NOTE_OWNER, bytes, DPVM_NOTE_FIRST_TYPE + kind};
        size_t data = at + sizeof note + elf64_note_padded(note.owner_bytes);
        if (bytes == 0)
            continue;

        if (to) {
            memcpy(to + at, &note, sizeof note);
            memcpy(to + at + sizeof note, DPVM_NOTE_OWNER, note.owner_bytes);
            memcpy(to + data, elf->notes[kind], bytes);
        }
        at = data + elf64_note_padded(bytes);
    }
    return at;
}

const char *dpvm_elf_write(const struct dpvm_elf *elf, void **file, size_t *bytes)
{
    size_t notes_bytes = write_notes(elf, NULL);
    size_t total = sizeof(struct front) + elf->program_bytes + notes_bytes;
    if (total > DPVM_ELF_MAX_BYTES)
        return "the kernel's file would be larger than 64 MiB";

    struct front *front = calloc(1, total);
    if (!front)
        return "out of memory";

    char *program = (char *)(front + 1);
    write_front(front, elf->program_bytes, notes_bytes);
    memcpy(program, elf->program, elf->program_bytes);
    write_notes(elf, program + elf->program_bytes);

    *file = front;
    *bytes = total;
    return NULL;
}

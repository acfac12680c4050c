/* Finds the program and the notes in a kernel's ELF file. */
#include "gpu/spec/elf.h"

#include "gpu/spec/elf64.h"

const uint32_t dpvm_note_record_bytes[DPVM_NOTE_COUNT] = {
    [DPVM_NOTE_STRINGS] = 1,
    [DPVM_NOTE_RESOURCES] = sizeof(struct dpvm_elf_resource),
    [DPVM_NOTE_UNIFORMS] = sizeof(struct dpvm_elf_uniform),
    [DPVM_NOTE_DEFAULTS] = sizeof(struct dpvm_elf_default),
    [DPVM_NOTE_PUSH] = sizeof(struct dpvm_elf_push),
    [DPVM_NOTE_LABELS] = sizeof(struct dpvm_elf_label),
    [DPVM_NOTE_NAMES] = sizeof(struct dpvm_elf_name),
    [DPVM_NOTE_SOURCES] = sizeof(struct dpvm_elf_source),
    [DPVM_NOTE_LINES] = sizeof(struct dpvm_elf_line),
};

static const char CUT_SHORT[] = "the file is cut short or damaged";

static bool lies_within(uint64_t offset, uint64_t bytes, uint64_t limit)
{
    return offset <= limit && bytes <= limit - offset;
}

static const char *read_header(struct elf64_header *header, const char *file, size_t bytes)
{
    if (bytes < 4 || __builtin_memcmp(file, DPVM_ELF_IDENTITY, 4) != 0)
        return "not an ELF file; make one with gaston as or gaston cc";
    if (bytes < sizeof *header)
        return CUT_SHORT;

    __builtin_memcpy(header, file, sizeof *header);
    if (header->machine != DPVM_ELF_MACHINE ||
        __builtin_memcmp(file, DPVM_ELF_IDENTITY, sizeof DPVM_ELF_IDENTITY - 1) != 0)
        return "an ELF file for another machine, not for the DPVM";
    if (header->flags != DPVM_ELF_VERSION)
        return "the file has a version of the kernel ABI that this release does not know";
    if (bytes > DPVM_ELF_MAX_BYTES)
        return "the file is larger than 64 MiB";

    if (header->segment_bytes != sizeof(struct elf64_segment) ||
        !lies_within(header->segments_offset, header->segment_count * sizeof(struct elf64_segment),
                     bytes))
        return CUT_SHORT;
    return NULL;
}

static const char *read_program(struct dpvm_elf *elf, const void *start, uint64_t bytes)
{
    if (elf->program)
        return "the file has more than one program";

    enum dpvm_rule broken = dpvm_check_header(start, bytes);
    if (broken)
        return dpvm_rule_message(broken);

    elf->program = start;
    elf->program_bytes = dpvm_program_bytes(elf->program->instruction_count);
    return NULL;
}

static const char *read_note(struct dpvm_elf *elf, const struct elf64_note *note, const void *data)
{
    uint32_t kind = note->type - DPVM_NOTE_FIRST_TYPE;
    if (kind >= DPVM_NOTE_COUNT || note->data_bytes == 0 ||
        note->owner_bytes != sizeof DPVM_NOTE_OWNER ||
        __builtin_memcmp(note + 1, DPVM_NOTE_OWNER, sizeof DPVM_NOTE_OWNER) != 0)
        return NULL;

    if (elf->notes[kind])
        return "the file has two notes of one type";
    if (note->data_bytes % dpvm_note_record_bytes[kind] != 0)
        return "a note does not hold whole records";

    elf->notes[kind] = data;
    elf->counts[kind] = note->data_bytes / dpvm_note_record_bytes[kind];
    return NULL;
}

static const char *read_notes(struct dpvm_elf *elf, const char *start, uint64_t bytes)
{
    for (uint64_t at = 0; at < bytes;) {
        const struct elf64_note *note = (const void *)(start + at);
        if (!lies_within(at, sizeof *note, bytes))
            return CUT_SHORT;

        uint64_t data = at + sizeof *note + elf64_note_padded(note->owner_bytes);
        if (!lies_within(data, note->data_bytes, bytes))
            return CUT_SHORT;

        const char *problem = read_note(elf, note, start + data);
        if (problem)
            return problem;
        at = data + elf64_note_padded(note->data_bytes);
    }
    return NULL;
}

const char *dpvm_elf_read(struct dpvm_elf *elf, const void *file, size_t bytes)
{
    const char *start = file;
    struct elf64_header header;
    bool has_notes = false;

    *elf = (struct dpvm_elf){0};
    if ((uintptr_t)file % sizeof(uint32_t) != 0)
        return "the file does not lie at a multiple of 4 in memory";

    const char *problem = read_header(&header, start, bytes);
    for (unsigned i = 0; !problem && i < header.segment_count; i++) {
        struct elf64_segment segment;
        __builtin_memcpy(&segment, start + header.segments_offset + i * sizeof segment,
                         sizeof segment);
        if (segment.type != ELF64_SEGMENT_LOAD && segment.type != ELF64_SEGMENT_NOTE)
            continue;
        if (!lies_within(segment.offset, segment.file_bytes, bytes) ||
            segment.offset % sizeof(uint32_t) != 0)
            return CUT_SHORT;

        if (segment.type == ELF64_SEGMENT_LOAD)
            problem = read_program(elf, start + segment.offset, segment.file_bytes);
        else if (has_notes)
            problem = "the file has more than one segment of notes";
        else
            problem = read_notes(elf, start + segment.offset, segment.file_bytes);
        has_notes |= segment.type == ELF64_SEGMENT_NOTE;
    }

    if (problem)
        return problem;
    return elf->program ? dpvm_elf_check_notes(elf) : "the file has no program";
}

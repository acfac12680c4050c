/* Keeps the source text and the line of each instruction, for messages and for the debugger. */
#include <string.h>

#include "gpu/toolchain/spirv/reader.h"

static uint32_t add_source(struct spv_reader *reader, struct spv_id *file)
{
    const struct dpvm_spirv *spirv = reader->spirv;
    struct dpvm_builder *kernel = &reader->ir->kernel;

    if (!file->source) {
        bool is_given = spirv->source_name && strcmp(spirv->source_name, file->text) == 0;
        const char *text = is_given ? spirv->source_text : file->contents;
        struct dpvm_elf_source source = {
            .name = dpvm_builder_string(kernel, file->text, strlen(file->text)),
            .text = spirv->strip || !text ? 0 : dpvm_builder_string(kernel, text, strlen(text)),
        };
        file->source = 1 + dpvm_builder_add(kernel, DPVM_NOTE_SOURCES, &source);
    }
    return file->source - 1;
}

/* A long text goes on in OpSourceContinued instructions. */
static void read_source(struct spv_reader *reader)
{
    const uint32_t *first = reader->now.words;
    struct spv_id *file = spv_id_at(reader, 3, SPV_STRING);

    do
        spv_next(reader);
    while (reader->now.opcode == SpvOpSourceContinued);

    const uint32_t *end = reader->now.words;
    char *text = ir_allocate(reader->ir, end - first, SPV_WORD);

    spv_seek(reader, first);
    char *next = stpcpy(text, spv_string(reader, 4));
    while (reader->now.words + reader->now.count != end) {
        spv_next(reader);
        next = stpcpy(next, spv_string(reader, 1));
    }
    file->contents = text;
}

bool spv_is_remark(struct spv_reader *reader)
{
    static const char PREFIX[] = "NonSemantic.Shader.DebugInfo";
    return strncmp(spv_id_at(reader, 3, SPV_EXTENSION)->text, PREFIX, strlen(PREFIX)) == 0;
}

bool spv_read_debug(struct spv_reader *reader)
{
    switch (reader->now.opcode) {
    case SpvOpString:
        spv_define(reader, 1, SPV_STRING)->text = spv_string(reader, 2);
        return true;
    case SpvOpSource:
        if (reader->now.count > 4)
            read_source(reader);
        return true;
    case SpvOpLine:
        reader->ir->line.source = add_source(reader, spv_id_at(reader, 1, SPV_STRING));
        reader->ir->line.line = spv_word(reader, 2);
        return true;

    /* What spirv-opt made up has no line. It belongs with the line before it, so that one stays. */
    case SpvOpNoLine:
    case SpvOpNop:
    case SpvOpSourceExtension:
    case SpvOpModuleProcessed:
        return true;
    default:
        return false;
    }
}

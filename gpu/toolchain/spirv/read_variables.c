/*
 * A thread's own variables. spirv-opt has made values of all but the arrays with run-time indices,
 * and these go to private memory.
 *
 * To index a `const` array, glslang copies all of it to a variable, afresh at each use. Such a
 * variable is a "table": it is filled once, at the start, and all copies of one constant share it.
 */
#include "gpu/toolchain/spirv/reader.h"

/* The variable that an id points into, or NULL. The word need not be an id at all. */
static struct spv_id *variable_of(const struct spv_reader *reader, uint32_t word)
{
    return word < reader->id_bound && reader->ids[word] ? reader->ids[word]->variable : NULL;
}

static void note_store(struct spv_reader *reader)
{
    struct spv_id *target = spv_id(reader, spv_word(reader, 1));
    struct spv_id *value = spv_id(reader, spv_word(reader, 2));
    struct spv_id *variable = target->variable;
    if (!variable)
        return;

    /* The function has not been read yet, so any value that is known by now is a constant. */
    if (target != variable || value->kind != SPV_VALUE ||
        (variable->stored && variable->stored != value))
        variable->is_changed = true;
    variable->stored = value;
}

static void note_other_uses(struct spv_reader *reader)
{
    for (uint32_t at = 1; at < reader->now.count; at++) {
        struct spv_id *variable = variable_of(reader, spv_word(reader, at));
        if (variable)
            variable->is_changed = true;
    }
}

static void note_variable(struct spv_reader *reader)
{
    struct spv_id *variable = spv_id(reader, spv_word(reader, 2));

    variable->variable = variable;
    if (reader->now.count > 4)
        variable->stored = spv_id_at(reader, 4, SPV_VALUE);
}

void spv_find_tables(struct spv_reader *reader, const uint32_t *function)
{
    for (spv_seek(reader, function); reader->now.opcode != SpvOpFunctionEnd; spv_next(reader)) {
        switch (reader->now.opcode) {
        case SpvOpVariable:
            note_variable(reader);
            break;
        case SpvOpAccessChain:
        case SpvOpInBoundsAccessChain:
            spv_id(reader, spv_word(reader, 2))->variable =
                variable_of(reader, spv_word(reader, 3));
            break;
        case SpvOpStore:
            note_store(reader);
            break;
        case SpvOpExtInst:
        case SpvOpCopyObject:
        case SpvOpCopyMemory:
            note_other_uses(reader);
            break;
        default:
            break;
        }
    }
}

bool spv_is_table(const struct spv_id *variable)
{
    return variable->variable == variable && variable->stored && !variable->is_changed;
}

struct spv_id *spv_declare_variable(struct spv_reader *reader)
{
    const struct spv_type *type = spv_type_at(reader, 1);
    if (type->opcode != SpvOpTypePointer)
        spv_malformed(reader, "the variable %%%u is not a pointer", spv_word(reader, 2));

    struct spv_id *initializer = reader->now.count > 4 ? spv_id_at(reader, 4, SPV_VALUE) : NULL;
    struct spv_id *variable = spv_define(reader, 2, SPV_POINTER);
    variable->pointer = spv_pointer_to(type->element, DPVM_OPERAND_PRIVATE);
    variable->initializer = initializer;
    return variable;
}

void spv_place_private(struct spv_reader *reader, struct spv_id *variable)
{
    struct spv_pointer *pointer = &variable->pointer;
    bool is_table = spv_is_table(variable);
    struct spv_id *contents = is_table ? variable->stored : variable->initializer;

    if (pointer->type->scalars == 0)
        spv_unsupported(reader, "a variable that holds an image, a sampler or a pointer is");
    if (is_table && contents->table) {
        pointer->memory.offset = contents->table->memory.offset;
        return;
    }

    pointer->memory.offset = ir_reserve_private(reader->ir, pointer->type->scalars);
    if (contents)
        spv_store(reader, pointer, contents->scalars, contents->type->scalars);
    if (is_table)
        contents->table = pointer;
}

/*
 * The scoreboard knows when each register's latest value arrives. A warp goes on past a slow
 * instruction, and stalls only at the first one that names its result.
 */
#include "gpu/engine/timing/machine.h"

static struct promise *entry(const struct warp_slot *slot, struct dpvm_row_name row)
{
    size_t first = offsetof(struct dpvm_warp, registers);
    uint32_t rows = slot->group->home->machine->scoreboard_rows;

    if (row.bank == DPVM_BANK_IO)
        return &slot->scoreboard[rows - IO_ROWS + row.offset / sizeof(struct dpvm_row)];
    return &slot->scoreboard[(row.offset - first) / sizeof(struct dpvm_row)];
}

static int rows_of(enum dpvm_operand_class class)
{
    return class == DPVM_CLASS_VECTOR || class == DPVM_CLASS_DST_VECTOR ? DPVM_COMPONENTS : 1;
}

static void wait_for(struct promise *latest, struct promise promise)
{
    if (promise.at > latest->at)
        *latest = promise;
}

static bool is_constant(const struct dpvm_operand *operand)
{
    return operand->kind == DPVM_OPERAND_FLOAT_CONSTANT ||
           operand->kind == DPVM_OPERAND_INT_CONSTANT ||
           operand->kind == DPVM_OPERAND_BOOL_CONSTANT;
}

/* The destination counts too: an older result must not land on top of a newer one. */
struct promise dpvm_scoreboard_operands(const struct warp_slot *slot, const struct dpvm_step *step)
{
    const struct dpvm_instruction *instruction = step->instruction;
    const enum dpvm_operand_class *classes = dpvm_find_opcode(instruction->opcode)->classes;
    struct promise latest = {0};

    if (instruction->guard != DPVM_GUARD_NONE)
        wait_for(&latest, *entry(slot, dpvm_predicate_row(instruction->predicate)));

    for (int i = 0; i < DPVM_OPERANDS && classes[i] != DPVM_CLASS_NONE; i++) {
        const struct dpvm_operand *operand = &instruction->operands[i];

        if (is_constant(operand))
            wait_for(&latest, (struct promise){dpvm_time_constant(slot->group->home, operand),
                                               DPVM_STALL_CONSTANT, slot->warp->pc});
        if (step->rows[i].bank != DPVM_BANK_UNIFORM)
            for (int row = 0; row < rows_of(classes[i]); row++)
                wait_for(&latest, entry(slot, step->rows[i])[row]);
        if (operand->kind == DPVM_OPERAND_IMAGE || operand->kind == DPVM_OPERAND_INPUT) {
            const struct dpvm_program *program = slot->group->home->machine->launch->program;
            wait_for(&latest, *entry(slot, dpvm_program_row(program, operand->value)));
        }
    }
    return latest;
}

void dpvm_scoreboard_promise(struct warp_slot *slot, const struct dpvm_step *step,
                             struct promise result)
{
    const struct dpvm_operand *destination = &step->instruction->operands[0];
    bool is_register =
        destination->kind == DPVM_OPERAND_PREDICATE ||
        (destination->kind == DPVM_OPERAND_SCALAR && destination->index != DPVM_SCALAR_NULL);

    if (is_register)
        for (int row = 0; row < rows_of(dpvm_find_opcode(step->instruction->opcode)->classes[0]);
             row++)
            entry(slot, step->rows[0])[row] = result;
}

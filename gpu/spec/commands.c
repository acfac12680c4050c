/* The packers: each writes a header and then its arguments, as they lie in memory. */
#include "gpu/spec/commands.h"

static void emit(struct dpvm_commands *commands, const void *data, uint32_t bytes)
{
    __builtin_memcpy((char *)commands->start + commands->bytes, data, bytes);
    commands->bytes += bytes;
}

/* Writes a header, if the whole command fits. */
static bool begin(struct dpvm_commands *commands, uint32_t number, uint32_t bytes)
{
    if ((uint64_t)commands->bytes + bytes > commands->capacity)
        commands->overflowed = true;
    if (commands->overflowed)
        return false;

    uint32_t argument_words = bytes / sizeof(uint32_t) - 1;
    uint32_t header = number | argument_words << DPVM_HEADER_WORDS_SHIFT;
    emit(commands, &header, sizeof header);
    return true;
}

/*
 * One row of the table has to give both a parameter list and a body. So each ARG yields the two
 * side by side, as `(parameter, statement)`, and these macros walk along the pairs keeping one
 * half. Each walker has an A and a B step because a macro cannot name itself.
 */
#define ARG(type, name, meaning) (DPVM_TYPE_##type name, emit(commands, &name, sizeof name))
#define WALK(...) WALK_TO_END(__VA_ARGS__)
#define WALK_TO_END(...) __VA_ARGS__##_END
#define PARAMETER_A(parameter, statement) , parameter PARAMETER_B
#define PARAMETER_B(parameter, statement) , parameter PARAMETER_A
#define PARAMETER_A_END
#define PARAMETER_B_END
#define STATEMENT_A(parameter, statement) \
    statement;                            \
    STATEMENT_B
#define STATEMENT_B(parameter, statement) \
    statement;                            \
    STATEMENT_A
#define STATEMENT_A_END
#define STATEMENT_B_END

#define COMMAND(NAME, name, number, meaning, arguments)                              \
    void dpvm_cmd_##name(struct dpvm_commands *commands WALK(PARAMETER_A arguments)) \
    {                                                                                \
        if (!begin(commands, number, sizeof(struct dpvm_cmd_##name)))                \
            return;                                                                  \
        WALK(STATEMENT_A arguments)                                                  \
    }
#include "gpu/spec/commands.def"

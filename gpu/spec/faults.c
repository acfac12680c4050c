/* Turns a fault's numbers into a sentence: where, what, and what to do about it. */
#include "gpu/spec/faults.h"

#include <stdarg.h>

#include "gpu/spec/program.h"
#include "gpu/spec/tables.h"

struct sentence {
    char *text;
    size_t size;
};

__attribute__((format(printf, 2, 3))) static void say(struct sentence sentence, const char *format,
                                                      ...)
{
    size_t used = __builtin_strlen(sentence.text);
    va_list arguments;
    va_start(arguments, format);
    __builtin_vsnprintf(sentence.text + used, sentence.size - used, format, arguments);
    va_end(arguments);
}

/* Says what the message is about, and returns the command that would have prevented it, or 0. */
static uint32_t say_subject(struct sentence sentence, const struct dpvm_fault *fault,
                            enum dpvm_fault_value detail)
{
    const struct dpvm_command_info *command = dpvm_find_command(fault->command);
    const struct dpvm_register_info *reg = dpvm_find_register(fault->detail);

    if (detail == DPVM_HOLDS_REGISTER && reg)
        say(sentence, "%s ", reg->name);
    if (detail == DPVM_HOLDS_ARGUMENT && command && fault->detail < dpvm_argument_count(command))
        say(sentence, "the argument `%s` ", command->arguments[fault->detail].name);
    if (detail == DPVM_HOLDS_SLOT) {
        char name[32];
        uint32_t binder = dpvm_slot_describe(fault->detail, name, sizeof name);
        say(sentence, "%s ", name);
        return fault->code == DPVM_FAULT_UNBOUND ? binder : 0;
    }
    return detail == DPVM_HOLDS_COMMAND ? fault->detail : 0;
}

void dpvm_fault_describe(const struct dpvm_fault *reported, char *text, size_t size)
{
    uint32_t stage = reported->detail >> DPVM_DETAIL_STAGE_SHIFT;
    struct dpvm_fault without_stage = *reported;
    without_stage.detail -= stage << DPVM_DETAIL_STAGE_SHIFT;

    const struct dpvm_fault *fault = &without_stage;
    const struct dpvm_fault_info *info = dpvm_find_fault(fault->code);
    const struct dpvm_command_info *command = dpvm_find_command(fault->command);
    struct sentence sentence = {text, size};

    __builtin_snprintf(text, size, "faulted");
    if (command)
        say(sentence, " at command buffer +0x%x (%s)", fault->offset, command->name);
    else if (fault->command || fault->code == DPVM_FAULT_UNKNOWN_COMMAND)
        say(sentence, " at command buffer +0x%x (0x%x)", fault->offset, fault->command);
    if (!info) {
        say(sentence, ": unknown fault 0x%x", fault->code);
        return;
    }

    if (stage > DPVM_STAGE_COMPUTE && stage < DPVM_STAGES)
        say(sentence, ", %s stage", dpvm_stage_names[stage]);
    if (info->where == DPVM_HOLDS_ADDRESS)
        say(sentence, ", address 0x%lx", (unsigned long)fault->where);
    if (info->where == DPVM_HOLDS_INSTRUCTION && fault->where != DPVM_NO_INSTRUCTION)
        say(sentence, ", instruction %u", (unsigned)fault->where);
    say(sentence, ": ");

    const struct dpvm_command_info *cure =
        dpvm_find_command(say_subject(sentence, fault, info->detail));
    say(sentence, "%s", info->message);
    if (info->detail == DPVM_HOLDS_RULE)
        say(sentence, ": %s", dpvm_rule_message(fault->detail));
    if (cure)
        say(sentence, "; send %s first", cure->name);
}

/* The commands that let the kernel go, and the goals at which it stops again. */
#include "host/debug/internal.h"

static uint32_t open_calls(const struct debugger *debugger, const struct dpvm_warp *warp)
{
    const struct dpvm_instruction *code = debugger->elf.program->instructions;
    uint32_t calls = 0;

    for (uint32_t i = 0; i < warp->depth; i++)
        calls += code[warp->frames[i].opener].opcode == DPVM_OP_CALL;
    return calls;
}

static void set_out(struct debugger *debugger, const struct dpvm_warp *warp)
{
    debugger->goal.pc = warp->pc;
    debugger->goal.depth = warp->depth;
    debugger->goal.calls = open_calls(debugger, warp);
}

/* Coming round to the same instruction counts too, or a loop on one line would never stop. */
static bool is_on_new_line(const struct debugger *debugger, const struct dpvm_warp *warp)
{
    const struct dpvm_elf *elf = &debugger->elf;
    uint32_t start = debugger->goal.pc;

    if (elf->line_count == 0 || warp->pc == start)
        return true;
    return line_of(elf, warp->pc).line != 0 && !same_line(elf, warp->pc, start);
}

static bool has_gone_far_enough(const struct debugger *debugger, const struct dpvm_warp *warp)
{
    const struct goal *goal = &debugger->goal;

    switch (goal->kind) {
    case GOAL_LINE:
        return is_on_new_line(debugger, warp);
    case GOAL_LINE_OVER_CALLS:
        return open_calls(debugger, warp) <= goal->calls && is_on_new_line(debugger, warp);
    case GOAL_LEAVE:
        return warp->depth < goal->depth;
    default:
        return true;
    }
}

bool goal_is_reached(struct debugger *debugger, const struct dpvm_warp *warp)
{
    struct goal *goal = &debugger->goal;

    if (goal->kind <= GOAL_ANY_WARP)
        return goal->kind == GOAL_ANY_WARP;
    if (warp != debugger->warp || !has_gone_far_enough(debugger, warp))
        return false;

    set_out(debugger, warp);
    return --goal->count == 0;
}

void resume(struct debugger *debugger, enum debugger_request request)
{
    debugger->request = request;
    debugger->leaving = true;
}

static bool go(struct debugger *debugger, enum goal_kind kind, char *count_text)
{
    uint64_t count;

    if (!read_count(count_text, &count) || !need_warp(debugger))
        return false;

    bool has_finished = debugger->warp->status == DPVM_WARP_FINISHED;
    debugger->goal = (struct goal){.kind = has_finished ? GOAL_ANY_WARP : kind, .count = count};
    set_out(debugger, debugger->warp);
    resume(debugger, DEBUGGER_GO_ON);
    return true;
}

bool command_step(struct debugger *debugger, char *text)
{
    return go(debugger, GOAL_LINE, text);
}

bool command_next(struct debugger *debugger, char *text)
{
    return go(debugger, GOAL_LINE_OVER_CALLS, text);
}

bool command_stepi(struct debugger *debugger, char *text)
{
    return go(debugger, GOAL_INSTRUCTION, text);
}

bool command_finish(struct debugger *debugger, char *text)
{
    return go(debugger, GOAL_LEAVE, text);
}

bool command_continue(struct debugger *debugger, char *text)
{
    uint64_t count;

    if (!read_count(text, &count) || !need_warp(debugger))
        return false;

    debugger->goal = (struct goal){.kind = GOAL_NONE, .count = count};
    resume(debugger, DEBUGGER_GO_ON);
    return true;
}

bool command_until(struct debugger *debugger, char *text)
{
    char nothing[] = "";

    return need_warp(debugger) && command_tbreak(debugger, text) &&
           command_continue(debugger, nothing);
}

bool command_run(struct debugger *debugger, char *text)
{
    if (!expect_end(text))
        return false;
    if (debugger->options.in_guest)
        return complain("only the guest can launch this kernel; `continue` lets it go on");

    debugger->detached = false;
    debugger->goal = (struct goal){.kind = GOAL_NONE, .count = 1};
    resume(debugger, DEBUGGER_RESTART);
    return true;
}

bool command_detach(struct debugger *debugger, char *text)
{
    if (!expect_end(text) || !need_warp(debugger))
        return false;

    debugger->detached = true;
    resume(debugger, DEBUGGER_GO_ON);
    return true;
}

bool command_quit(struct debugger *debugger, char *text)
{
    if (!expect_end(text))
        return false;

    resume(debugger, DEBUGGER_QUIT);
    return true;
}

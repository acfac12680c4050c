/* Runs groups with compiled code: each warp in turn, as far as the next barrier. */
#include <string.h>

#include "gpu/engine/jit/code.h"

/* A thread's scratch memory holds a struct jit_group, and then the warps. */
struct runner {
    const struct dpvm_launch *launch;
    jit_function *function;
    size_t group_bytes;
    size_t warp_stride; /* 0 if there is no barrier: each warp then takes the place of the last */
    bool all_present;   /* every warp has all its lanes */
};

/* What a round of the warps came to. */
struct round {
    uint32_t waiting; /* a bit for each warp that is at a barrier */
    uint32_t barrier; /* the first one's */
    bool faulty;
};

static size_t whole_cache_lines(size_t bytes)
{
    return (bytes + 63) / 64 * 64;
}

static struct jit_warp *warp_of(const struct runner *runner, struct jit_group *group,
                                uint32_t number)
{
    return (void *)((char *)group + runner->group_bytes + number * runner->warp_stride);
}

static void start_warp(const struct runner *runner, struct jit_group *group, uint32_t number)
{
    const struct dpvm_launch *launch = runner->launch;
    struct jit_warp *warp = warp_of(runner, group, number);

    group->place.warp = number;
    warp->number = number;
    warp->resume = 0;
    if (runner->all_present)
        warp->lanes = UINT32_MAX;
    else if (launch->over_domain && launch->output.test != DPVM_TEST_ALWAYS)
        warp->lanes = dpvm_output_begin(launch, &group->place, &group->results, group->tally);
    else
        warp->lanes = dpvm_present_lanes(launch, &group->place);

    if (launch->program->private_bytes > 0)
        memset(warp->memory, 0, launch->program->private_bytes * DPVM_LANES);
}

/* Returns false if the warp faults. */
static inline bool run_warp(const struct runner *runner, struct jit_group *group, uint32_t number,
                            struct round *round)
{
    struct jit_warp *warp = warp_of(runner, group, number);
    uint32_t outcome = runner->function(runner->launch, runner->launch->constants, group, warp);
    uint32_t barrier = outcome >> JIT_BARRIER_SHIFT;

    if (outcome == JIT_FINISHED)
        return true;

    warp->resume = outcome & JIT_RESUME_BITS;
    if (warp->resume == JIT_CANNOT_RESUME) {
        *round = (struct round){.barrier = barrier, .faulty = true};
        return false;
    }
    if (!round->waiting)
        round->barrier = barrier;
    round->faulty |= barrier != round->barrier;
    round->waiting |= 1U << number;
    return true;
}

static void run_group(const struct runner *runner, struct jit_group *group)
{
    const struct dpvm_launch *launch = runner->launch;
    struct round round = {0};

    if (launch->program->shared_bytes > 0)
        memset(group->shared, 0, launch->program->shared_bytes);

    for (uint32_t number = 0; number < launch->warps_per_group; number++) {
        start_warp(runner, group, number);
        if (warp_of(runner, group, number)->lanes && !run_warp(runner, group, number, &round))
            break;
    }

    while (round.waiting && !round.faulty && !dpvm_launch_stopped(launch)) {
        uint32_t released = round.waiting;
        round.waiting = 0;
        FOR_EACH_LANE (number, released)
            if (!run_warp(runner, group, number, &round))
                break;
    }

    if (round.faulty && !dpvm_launch_stopped(launch))
        group->tally->fault =
            (struct dpvm_fault){.code = DPVM_FAULT_BARRIER, .where = round.barrier};
}

static void next_group(const struct dpvm_launch *launch, struct dpvm_place *place)
{
    for (int axis = 0; axis < 3 && ++place->group[axis] == launch->groups[axis]; axis++)
        place->group[axis] = 0;
}

static void collect_counts(const struct jit_group *group, struct dpvm_tally *tally)
{
    for (int i = 0; i < DPVM_COUNTER_COUNT; i++)
        tally->counters[i] += group->counters[i];
    for (int slot = 0; slot < DPVM_SLOT_COUNT; slot++)
        if (group->outside[slot] > 0)
            tally->outside |= dpvm_slot_bit(slot);
}

static void run_batch(const void *self, void *scratch, uint64_t first, uint64_t count,
                      struct dpvm_tally *tally)
{
    const struct runner *runner = self;
    const struct dpvm_launch *launch = runner->launch;
    struct jit_group *group = scratch;

    memset(group, 0, offsetof(struct jit_group, rows));
    group->launch = launch;
    group->tally = tally;
    group->place = dpvm_place_of(launch, first, 0);

    for (; count > 0 && !tally->fault.code && !dpvm_launch_stopped(launch); count--) {
        run_group(runner, group);
        next_group(launch, &group->place);
    }
    if (launch->counting)
        collect_counts(group, tally);
}

/* Compiled code finds every row at a fixed place in its group, so the inputs are copied there. */
static void take_inputs(struct jit_group *group, const struct dpvm_warp_io *io)
{
    const struct dpvm_usage *usage = &group->launch->usage;

    for (int corner = 0; corner < DPVM_CORNERS; corner++) {
        for (uint64_t left = usage->inputs[corner]; left; left &= left - 1) {
            int input = corner * DPVM_VARYINGS + __builtin_ctzll(left) / DPVM_COMPONENTS;
            int component = __builtin_ctzll(left) % DPVM_COMPONENTS;
            group->io.inputs[input][component] = io->inputs[input][component];
        }
    }
    if (usage->specials)
        memcpy(group->io.specials, io->specials, sizeof io->specials);
    if (usage->names_cond)
        group->io.cond = io->cond;
}

static void shade(const void *self, void *scratch, struct dpvm_warp_io *io,
                  struct dpvm_tally *tally)
{
    const struct runner *runner = self;
    const struct dpvm_launch *launch = runner->launch;
    struct jit_group *group = scratch;
    struct jit_warp *warp = warp_of(runner, group, 0);

    if (launch->counting)
        memset(group, 0, offsetof(struct jit_group, rows));
    group->launch = launch;
    group->tally = tally;
    group->zero = 0;
    group->given = io;
    take_inputs(group, io);

    *warp = (struct jit_warp){.lanes = io->lanes};
    if (launch->program->private_bytes > 0)
        memset(warp->memory, 0, launch->program->private_bytes * DPVM_LANES);

    io->kept = 0; /* if every lane discards, the code never reaches its end */
    runner->function(launch, launch->constants, group, warp);
    if (launch->counting)
        collect_counts(group, tally);
}

void jit_run_groups(const struct jit_code *code, const struct dpvm_launch *launch,
                    struct dpvm_tally *tally)
{
    const struct dpvm_program *program = launch->program;
    const uint32_t *size = launch->group_size;
    size_t warp_bytes = whole_cache_lines(sizeof(struct jit_warp) +
                                          program->private_bytes * DPVM_LANES + code->saved_bytes);
    struct runner runner = {
        .launch = launch,
        .function = code->function,
        .group_bytes = whole_cache_lines(sizeof(struct jit_group) + program->shared_bytes),
        .warp_stride = launch->usage.has_barrier ? warp_bytes : 0,
        .all_present = !launch->over_domain && size[0] * size[1] * size[2] % DPVM_LANES == 0,
    };
    size_t scratch_bytes =
        runner.group_bytes + (launch->warps_per_group - 1) * runner.warp_stride + warp_bytes;

    dpvm_distribute(launch, &(struct dpvm_group_runner){&runner, scratch_bytes, run_batch, shade},
                    tally);
}

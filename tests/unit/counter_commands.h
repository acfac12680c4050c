/* The part of test_commands.c that has one test for each command of the counters. */
#pragma once

#include "gpu/spec/counters.h"
#include "tests/unit/command_setup.h"

static uint64_t *read_counters(void)
{
    uint64_t *counters = memset(rig_allocate(DPVM_PAGE_BYTES), 0xff, DPVM_PAGE_BYTES);
    dpvm_cmd_read_perf_counters(COMMANDS, rig_address(counters), DPVM_MAX_COUNTERS);
    rig_run();
    return counters;
}

static void launch_three_instructions(void)
{
    rig_program(".group 32\n nop\n nop\n nop");
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
}

TEST(init_perf_counters)
{
    dpvm_cmd_start_perf_counters(COMMANDS);
    launch_three_instructions();
    assert_int_equal(read_counters()[0], UINT64_MAX); /* nothing was stored */

    dpvm_cmd_init_perf_counters(COMMANDS);
    launch_three_instructions();
    assert_int_equal(read_counters()[DPVM_COUNTER_WARP_INSTRUCTIONS], 0); /* nor was it started */
}

TEST(start_perf_counters)
{
    dpvm_cmd_init_perf_counters(COMMANDS);
    dpvm_cmd_start_perf_counters(COMMANDS);
    launch_three_instructions();
    launch_three_instructions();
    assert_int_equal(read_counters()[DPVM_COUNTER_WARP_INSTRUCTIONS], 6);

    dpvm_cmd_start_perf_counters(COMMANDS);
    launch_three_instructions();
    assert_int_equal(read_counters()[DPVM_COUNTER_WARP_INSTRUCTIONS], 3);
}

TEST(stop_perf_counters)
{
    dpvm_cmd_init_perf_counters(COMMANDS);
    dpvm_cmd_start_perf_counters(COMMANDS);
    launch_three_instructions();
    dpvm_cmd_stop_perf_counters(COMMANDS);
    uint64_t *stopped = read_counters();

    launch_three_instructions();
    assert_int_equal(stopped[DPVM_COUNTER_WARP_INSTRUCTIONS], 3);
    assert_memory_equal(read_counters(), stopped, DPVM_MAX_COUNTERS * sizeof *stopped);
}

TEST(read_perf_counters)
{
    /* Two groups, each a warp of 32 lanes and one of 8. Only the first warp splits. */
    rig_program(".group 40\n"
                "shl r0.x, %index, 2\n"
                "load r0.y, buf0[r0.x]\n"
                "cmp.lt.u p0, %index, 10\n"
                "(p0) if\n"
                "    store buf1[r0.x], 0\n"
                "endif\n"
                "barrier");
    buffer(0, 36 * 4);
    buffer(1, 7 * 4);
    dpvm_cmd_init_perf_counters(COMMANDS);
    dpvm_cmd_start_perf_counters(COMMANDS);
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    uint64_t *counters = read_counters();

    assert_in_range(counters[DPVM_COUNTER_BUSY_CLOCKS], 1, counters[DPVM_COUNTER_TOTAL_CLOCKS]);
    assert_int_equal(counters[DPVM_COUNTER_WARP_INSTRUCTIONS], 2 * (7 + 5));
    assert_int_equal(counters[DPVM_COUNTER_ACTIVE_LANES], 2 * (5 * 40 + 2 * 10));
    assert_int_equal(counters[DPVM_COUNTER_DIVERGENT_BRANCHES], 2);
    assert_int_equal(counters[DPVM_COUNTER_BARRIERS], 2 * 2);
    assert_int_equal(counters[DPVM_COUNTER_BYTES_READ], 2 * 36 * 4);
    assert_int_equal(counters[DPVM_COUNTER_BYTES_WRITTEN], 2 * 7 * 4);
    assert_int_equal(counters[DPVM_COUNTER_READS_OUTSIDE], 2 * 4);
    assert_int_equal(counters[DPVM_COUNTER_WRITES_OUTSIDE], 2 * 3);
    assert_int_equal(counters[DPVM_MAX_COUNTERS - 1], 0);
    assert_int_equal(counters[DPVM_MAX_COUNTERS], UINT64_MAX);
}

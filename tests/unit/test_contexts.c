/* Contexts side by side, aborts and pauses. This program is also run under TSan. */
#include <stdio.h>

#include "tests/unit/rig.h"

static void start_endless(unsigned context, const char *source, uint32_t groups)
{
    rig_program(source);
    dpvm_cmd_launch_grid(COMMANDS, groups, groups, groups);
    rig_submit(context);
    rig_await(context, DPVM_REG_COMMANDS_DONE, UINT32_MAX, 1);
    rig_await(context, DPVM_REG_STATE, DPVM_STATE_RUNNING, DPVM_STATE_RUNNING);
}

/* Each of 20 groups of 64 threads adds `amount`, by way of shared memory. */
static uint32_t *submit_sum(unsigned context, unsigned amount)
{
    char source[256];
    snprintf(source, sizeof source,
             ".group 64\n.shared 4\n atom.add.i null, shared[0], %u\n barrier\n"
             "cmp.ne.i p0, %%index, 0\n (p0) exit\n load r0.x, shared[0]\n"
             "atom.add.i null, buf0[0], r0.x",
             amount);
    uint32_t *sum = rig_allocate(4);
    rig_program(source);
    dpvm_cmd_set_buffer(COMMANDS, 0, rig_address(sum), 4);
    dpvm_cmd_launch_grid(COMMANDS, 20, 1, 1);
    rig_submit(context);
    return sum;
}

TEST(every_context_works_beside_an_endless_and_a_faulted_one)
{
    uint32_t *sums[DPVM_MAX_CONTEXTS];
    assert_int_equal(rig_read(0, DPVM_REG_CONTEXTS), DPVM_MAX_CONTEXTS);
    for (unsigned context = 1; context < DPVM_MAX_CONTEXTS; context++)
        rig_enable(context);

    start_endless(0, "loop\n endloop", 4); /* enough groups to hold every pool thread */
    dpvm_cmd_fill(COMMANDS, RIG_UNMAPPED, 4, 0);
    rig_submit(1);
    for (unsigned context = 2; context < DPVM_MAX_CONTEXTS; context++)
        sums[context] = submit_sum(context, context);

    assert_int_equal(rig_wait(1).code, DPVM_FAULT_UNMAPPED);
    for (unsigned context = 2; context < DPVM_MAX_CONTEXTS; context++) {
        assert_int_equal(rig_wait(context).code, DPVM_FAULT_NONE);
        assert_int_equal(*sums[context], 20 * 64 * context);
    }
    assert_int_equal(rig_read(0, DPVM_REG_STATE), DPVM_STATE_BUSY | DPVM_STATE_RUNNING);
}

TEST(an_abort_stops_every_kind_of_endless_work)
{
    /* 2^60 calls, and no loop */
    char calls[4096];
    int length = snprintf(calls, sizeof calls, "call f60\n f0: function\n endfunction\n");
    for (int level = 1; level <= 60; level++)
        length += snprintf(calls + length, sizeof calls - length,
                           "f%d: function\n call f%d\n call f%d\n endfunction\n", level, level - 1,
                           level - 1);

    const char *sources[] = {"loop\n continue\n endloop", ".group 1024\n loop\n barrier\n endloop",
                             calls, "nop"};
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        start_endless(0, sources[i], DPVM_MAX_GRID_YZ);
        rig_abort(0);
    }

    uint32_t *sum = submit_sum(0, 1);
    assert_int_equal(rig_wait(0).code, DPVM_FAULT_NONE);
    assert_int_equal(*sum, 20 * 64);
}

TEST(a_reset_stops_all_contexts)
{
    rig_enable(5);
    start_endless(0, "loop\n endloop", 2);
    start_endless(5, "loop\n endloop", 2);

    rig_write(0, DPVM_REG_RESET, 1);
    rig_await(0, DPVM_REG_STATUS, DPVM_STATUS_READY, DPVM_STATUS_READY);
    assert_int_equal(rig_read(0, DPVM_REG_STATE), 0);
    assert_int_equal(rig_read(5, DPVM_REG_STATE), 0);
    assert_int_equal(rig_read(5, DPVM_REG_CONTROL), 0);
}

TEST(one_groups_fault_stops_another_groups_loop)
{
    rig_program(".group 2\n cmp.eq.i p0, %id.x, 0\n (p0) if\n barrier\n endif\n loop\n endloop");
    dpvm_cmd_launch_grid(COMMANDS, 3, 1, 1);
    rig_run_to_fault(DPVM_FAULT_BARRIER);
}

TEST(the_ring_wraps_and_keeps_its_order)
{
    uint32_t *words = rig_allocate(DPVM_PAGE_BYTES);
    words[0] = 77;

    for (int i = 0; i < 30; i++) {
        dpvm_cmd_copy(COMMANDS, rig_address(words + i + 1), rig_address(words + i), 4);
        rig_submit(0);
        if (i % 3 == 2)
            assert_int_equal(rig_wait(0).code, DPVM_FAULT_NONE);
    }
    assert_int_equal(words[30], 77);
    assert_int_equal(rig_read(0, DPVM_REG_FENCE), 30);
}

TEST(a_debugger_lets_commands_through_one_at_a_time)
{
    uint32_t *words = rig_allocate(8);
    dpvm_device_allow(rig.device, 0);
    dpvm_cmd_fill(COMMANDS, rig_address(words), 4, 1);
    dpvm_cmd_fill(COMMANDS, rig_address(words + 1), 4, 2);
    rig_submit(0);
    assert_true(rig_read(0, DPVM_REG_STATUS) & DPVM_STATUS_PAUSED);

    dpvm_device_allow(rig.device, 1);
    rig_await(0, DPVM_REG_COMMANDS_DONE, UINT32_MAX, 1);
    assert_int_equal(rig_read(0, DPVM_REG_STATE), DPVM_STATE_BUSY);
    assert_memory_equal(words, ((uint32_t[]){1, 0}), 8);

    dpvm_device_allow(rig.device, DPVM_NO_PAUSE);
    assert_int_equal(rig_wait(0).code, DPVM_FAULT_NONE);
    assert_int_equal(words[1], 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_every_context_works_beside_an_endless_and_a_faulted_one),
        RIG_TEST(test_an_abort_stops_every_kind_of_endless_work),
        RIG_TEST(test_a_reset_stops_all_contexts),
        RIG_TEST(test_one_groups_fault_stops_another_groups_loop),
        RIG_TEST(test_the_ring_wraps_and_keeps_its_order),
        RIG_TEST(test_a_debugger_lets_commands_through_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

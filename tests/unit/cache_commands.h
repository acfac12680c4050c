/* The part of test_commands.c that has one test for each command of the caches. */
#pragma once

#include "tests/unit/command_setup.h"

/* Changes a word that the GPU has read, and expects the old result until the invalidation. */
static void check_stale(uint32_t *word, uint32_t new_value, uint32_t old_result,
                        uint32_t new_result, void (*invalidate)(struct dpvm_commands *))
{
    void (*const all[])(struct dpvm_commands *) = {
        dpvm_cmd_inv_inst_cache, dpvm_cmd_inv_constf_cache, dpvm_cmd_inv_consti_cache,
        dpvm_cmd_inv_constb_cache};
    uint32_t *out = output(DPVM_FORMAT_R32UI, 1, 1);
    start();
    assert_int_equal(*out, old_result);

    *word = new_value;
    for (int i = 0; i < 4; i++)
        if (all[i] != invalidate)
            all[i](COMMANDS);
    start();
    assert_int_equal(*out, old_result);

    invalidate(COMMANDS);
    start();
    assert_int_equal(*out, new_result);
}

TEST(inv_inst_cache)
{
    struct dpvm_program *program = rig_program("mov o0.x, 5");
    check_stale(&program->instructions[0].operands[1].value, 6, 5, 6, dpvm_cmd_inv_inst_cache);
}

TEST(inv_constf_cache)
{
    uint32_t *constants = rig_allocate(16);
    rig_program("add.i o0.x, c0.y, 5");
    dpvm_cmd_set_constf_fmt(COMMANDS, rig_address(constants), 1);
    check_stale(&constants[1], 1, 5, 6, dpvm_cmd_inv_constf_cache);
}

TEST(inv_consti_cache)
{
    uint32_t *constants = rig_allocate(16);
    rig_program("add.i o0.x, ci0.w, 5");
    dpvm_cmd_set_consti_fmt(COMMANDS, rig_address(constants), 1);
    check_stale(&constants[3], 1, 5, 6, dpvm_cmd_inv_consti_cache);
}

TEST(inv_constb_cache)
{
    uint32_t *bits = rig_allocate(4);
    rig_program("sel o0.x, cb2, 6, 5");
    dpvm_cmd_set_constb_fmt(COMMANDS, rig_address(bits));
    check_stale(bits, 4, 5, 6, dpvm_cmd_inv_constb_cache);
}

/* The four commands for data caches have an effect only in strict mode. */
static void check_needed(void (*set_up)(void), void (*command)(struct dpvm_commands *),
                         uint32_t number, enum dpvm_fault_code fault)
{
    set_up();
    command(COMMANDS);
    start();

    rig_abort(0);
    set_up();
    dpvm_cmd_start_program(COMMANDS);
    assert_int_equal(rig_run_to_fault(fault).detail, number);
}

static void change_conditions(void)
{
    rig_program("nop");
    float *data = conditions();
    dpvm_cmd_set_domain(COMMANDS, 0, 0, 4, 1);
    dpvm_cmd_set_cond_test(COMMANDS, DPVM_TEST_LESS);
    start();
    data[2] = 9;
}

TEST(inv_cond_out_cache)
{
    check_needed(change_conditions, dpvm_cmd_inv_cond_out_cache, DPVM_CMD_INV_COND_OUT_CACHE,
                 DPVM_FAULT_STALE);
}

static void change_input(void)
{
    float *data = rig_allocate(16);
    rig_program("fetch r0, in0[%id.x, %id.y]");
    dpvm_cmd_set_inp_fmt(COMMANDS, 0, rig_surface(data, DPVM_FORMAT_R32F, 4, 1), 0);
    dpvm_cmd_set_domain(COMMANDS, 0, 0, 4, 1);
    start();
    dpvm_cmd_fill(COMMANDS, rig_address(data + 3), 4, 1);
}

TEST(inv_inp_cache)
{
    check_needed(change_input, dpvm_cmd_inv_inp_cache, DPVM_CMD_INV_INP_CACHE, DPVM_FAULT_STALE);
}

static void read_back(const void *data)
{
    dpvm_cmd_start_program(COMMANDS);
    rig_program("fetch r0, in0[%id.x, %id.y]");
    dpvm_cmd_set_inp_fmt(COMMANDS, 0, rig_surface(data, DPVM_FORMAT_R32F, 4, 1), 0);
    dpvm_cmd_set_cond_out_mask(COMMANDS, 0);
}

static void write_output(void)
{
    rig_program("mov o0.x, 1.0");
    read_back(output(DPVM_FORMAT_R32F, 4, 1));
}

TEST(flush_out_cache)
{
    check_needed(write_output, dpvm_cmd_flush_out_cache, DPVM_CMD_FLUSH_OUT_CACHE,
                 DPVM_FAULT_UNFLUSHED);
}

static void write_conditions(void)
{
    rig_program("mov cond, 1.0");
    dpvm_cmd_set_domain(COMMANDS, 0, 0, 4, 1);
    dpvm_cmd_set_cond_out_mask(COMMANDS, 1);
    read_back(conditions());
}

TEST(flush_cond_out_cache)
{
    check_needed(write_conditions, dpvm_cmd_flush_cond_out_cache, DPVM_CMD_FLUSH_COND_OUT_CACHE,
                 DPVM_FAULT_UNFLUSHED);
}

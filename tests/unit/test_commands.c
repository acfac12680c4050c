/* One test for each command, named after it, that sees its effect. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "gpu/spec/counters.h"
#include "gpu/spec/tables.h"
#include "tests/unit/draw_commands.h"
#include "tests/unit/rig.h"

#define assert_floats(actual, ...) \
    assert_memory_equal(actual, ((float[]){__VA_ARGS__}), sizeof((float[]){__VA_ARGS__}))
#define assert_words(actual, ...) \
    assert_memory_equal(actual, ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))

/* Binds a zeroed output 0 and a domain of the same size. */
static void *output(uint32_t format, uint32_t width, uint32_t height)
{
    void *data = rig_allocate(width * height * sizeof(float[4]));
    dpvm_cmd_set_out_fmt(COMMANDS, 0, rig_surface(data, format, width, height));
    dpvm_cmd_set_domain(COMMANDS, 0, 0, width, height);
    return data;
}

static void *buffer(uint32_t slot, uint32_t bytes)
{
    void *data = rig_allocate(bytes);
    dpvm_cmd_set_buffer(COMMANDS, slot, rig_address(data), bytes);
    return data;
}

/* Binds the conditional buffer 1, 2, 3, NaN. */
static float *conditions(void)
{
    float *data = memcpy(rig_allocate(16), (float[]){1, 2, 3, NAN}, 16);
    dpvm_cmd_set_cond_out_fmt(COMMANDS, rig_surface(data, DPVM_FORMAT_R32F, 4, 1));
    return data;
}

static void start(void)
{
    dpvm_cmd_start_program(COMMANDS);
    rig_run();
}

TEST(set_cond_val)
{
    rig_program("mov o0.x, cond");
    float *out = output(DPVM_FORMAT_R32F, 4, 1);
    conditions();
    dpvm_cmd_set_cond_test(COMMANDS, DPVM_TEST_EQUAL);
    dpvm_cmd_set_cond_val(COMMANDS, 3);
    start();
    assert_floats(out, 0, 0, 3, 0);
}

TEST(set_domain)
{
    rig_program("mad.i o0.x, %id.y, 100, %id.x");
    uint32_t(*out)[20] = output(DPVM_FORMAT_R32UI, 20, 12);
    dpvm_cmd_set_domain(COMMANDS, 3, 2, 11, 7);
    start();

    for (int j = 0; j < 12; j++)
        for (int i = 0; i < 20; i++)
            assert_int_equal(out[j][i], i >= 3 && i < 14 && j >= 2 && j < 9 ? 100 * j + i : 0);
}

TEST(start_program)
{
    rig_program("atom.add.i null, buf0[0], 1\n mov o0.x, %lane");
    uint32_t *runs = buffer(0, 4);
    uint32_t *lanes = output(DPVM_FORMAT_R32UI, 8, 4);
    start();
    assert_int_equal(*runs, 32);
    assert_words(lanes, 0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15, 16, 17, 20, 21, 24,
                 25, 28, 29, 18, 19, 22, 23, 26, 27, 30, 31);

    start(); /* all state stays, even into the next command buffer */
    assert_int_equal(*runs, 64);
}

TEST(set_out_mask)
{
    rig_program("mov o0.x, 0.2\n mov o0.y, 0.4\n mov o0.z, 0.6\n mov o0.w, 0.8");
    for (uint32_t mask = 0; mask < 16; mask++) {
        dpvm_cmd_set_out_mask(COMMANDS, mask);
        float *floats = output(DPVM_FORMAT_RGBA32F, 1, 1);
        start();
        uint8_t *bytes = memset(output(DPVM_FORMAT_BGRA8, 1, 1), 9, 4);
        start();

        assert_floats(floats, mask & 1 ? 0.2F : 0, mask & 2 ? 0.4F : 0, mask & 4 ? 0.6F : 0,
                      mask & 8 ? 0.8F : 0);
        uint8_t bgra[] = {mask & 4 ? 153 : 9, mask & 2 ? 102 : 9, mask & 1 ? 51 : 9,
                          mask & 8 ? 204 : 9};
        assert_memory_equal(bytes, bgra, 4);
    }
}

TEST(set_cond_out_mask)
{
    rig_program("mov cond, 1.5");
    dpvm_cmd_set_domain(COMMANDS, 0, 0, 3, 1);
    float *depth = conditions();
    dpvm_cmd_set_cond_test(COMMANDS, DPVM_TEST_LESS);
    start();
    assert_floats(depth, 1, 2, 3);

    dpvm_cmd_set_cond_out_mask(COMMANDS, 1);
    start();
    assert_floats(depth, 1, 1.5F, 1.5F);
}

TEST(set_cond_test)
{
    /* 2 against 1, 2, 3 and NaN */
    static const float expected[8][4] = {{0, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 1, 0}, {0, 1, 0, 0},
                                         {1, 1, 0, 0}, {1, 0, 0, 0}, {1, 0, 1, 1}, {1, 1, 1, 1}};
    rig_program("mov o0.x, 1.0");
    conditions();
    dpvm_cmd_set_cond_val(COMMANDS, 2);

    for (uint32_t location = 0; location < 2; location++) {
        for (uint32_t test = 0; test < 8; test++) {
            float *out = output(DPVM_FORMAT_R32F, 4, 1);
            dpvm_cmd_set_cond_loc(COMMANDS, location);
            dpvm_cmd_set_cond_test(COMMANDS, test);
            start();
            assert_memory_equal(out, expected[test], sizeof expected[test]);
        }
    }
}

TEST(set_cond_loc)
{
    rig_program("atom.add.i null, buf0[0], 1\n mov cond, 0.5\n mov o0.x, 1.0");
    conditions();
    dpvm_cmd_set_cond_val(COMMANDS, 2);
    dpvm_cmd_set_cond_test(COMMANDS, DPVM_TEST_LESS);

    /* Afterwards: everything runs, and the program's own v is tested. */
    uint32_t *runs = buffer(0, 4);
    float *out = output(DPVM_FORMAT_R32F, 4, 1);
    start();
    assert_int_equal(*runs, 4);
    assert_floats(out, 1, 1, 1, 0);

    dpvm_cmd_set_cond_loc(COMMANDS, 1);
    runs = buffer(0, 4);
    out = output(DPVM_FORMAT_R32F, 4, 1);
    start();
    assert_int_equal(*runs, 1);
    assert_floats(out, 0, 0, 1, 0);
}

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

TEST(set_inst_fmt)
{
    struct dpvm_program *first = rig_program("mov o0.x, 1");
    rig_program("mov o0.x, 2");
    uint32_t *out = output(DPVM_FORMAT_R32UI, 1, 1);
    start();
    assert_int_equal(*out, 2);

    dpvm_cmd_copy(COMMANDS, RIG_GPU_MEMORY, rig_address(first), dpvm_program_bytes(1));
    dpvm_cmd_set_inst_fmt(COMMANDS, RIG_GPU_MEMORY, dpvm_program_bytes(1));
    start();
    assert_int_equal(*out, 1);
}

static uint32_t *counting_words(uint32_t count)
{
    uint32_t *words = rig_allocate(count * sizeof *words);
    for (uint32_t i = 0; i < count; i++)
        words[i] = 100 + i;
    return words;
}

TEST(set_inp_fmt)
{
    struct dpvm_surface surface = rig_surface(counting_words(24 * 8), DPVM_FORMAT_R32UI, 10, 6);
    rig_program("fetch o0, in15[%id.x, %id.y]");
    uint32_t(*out)[10][4] = output(DPVM_FORMAT_RGBA32UI, 10, 6);

    surface.pitch = 24;
    dpvm_cmd_set_inp_fmt(COMMANDS, 15, surface, 0);
    start();
    assert_words(out[5][9], 100 + 5 * 24 + 9, 0, 0, 1);

    dpvm_cmd_set_inp_fmt(COMMANDS, 15, surface, DPVM_SAMPLE_FETCH4);
    start();
    assert_words(out[1][2], 127, 150, 151, 126);
    assert_words(out[5][9], 0, 0, 0, 229);

    /* (9, 5) is in the second row of tiles, the second of three, one down and one across. */
    surface.tiling = DPVM_TILED;
    dpvm_cmd_set_inp_fmt(COMMANDS, 15, surface, 0);
    start();
    assert_int_equal(out[5][9][0], 100 + (3 + 1) * 32 + 8 + 1);

    /* The same bytes, in another format */
    dpvm_cmd_set_inp_fmt(COMMANDS, 15,
                         rig_surface(rig.ram + surface.address, DPVM_FORMAT_R8UI, 10, 6), 0);
    start();
    assert_int_equal(out[1][2][0], 103);
    assert_int_equal(out[1][3][0], 0);
}

TEST(set_out_fmt)
{
    uint32_t *out[4];
    rig_program("mad.i o0.x, %id.y, 100, %id.x\n mov o1.x, o0.x\n mov o2.x, 1.0\n mov o3.x, 0.5");
    const uint32_t formats[] = {DPVM_FORMAT_R32UI, DPVM_FORMAT_R32UI, DPVM_FORMAT_R16F,
                                DPVM_FORMAT_R16};
    for (uint32_t slot = 0; slot < 4; slot++) {
        out[slot] = rig_allocate(sizeof(uint32_t[8][16]));
        struct dpvm_surface surface = rig_surface(out[slot], formats[slot], 10, 6);
        surface.tiling = slot == 1 ? DPVM_TILED : DPVM_LINEAR;
        dpvm_cmd_set_out_fmt(COMMANDS, slot, surface);
    }
    dpvm_cmd_set_domain(COMMANDS, 0, 0, 16, 8); /* larger than the outputs */
    start();

    assert_words(out[0] + 58, 508, 509, 0);
    assert_words(out[1] + (2 + 1) * 32 + 8, 508, 509, 0);
    assert_words(out[2] + 29, 0x3c003c00, 0);
    assert_words(out[3] + 29, 0x80008000, 0);
}

TEST(set_cond_out_fmt)
{
    float *tiles = rig_allocate(sizeof(float[4][16]));
    struct dpvm_surface surface = rig_surface(tiles, DPVM_FORMAT_R32F, 16, 4);
    surface.tiling = DPVM_TILED;
    tiles[32 + 2 * 8 + 3] = 1;

    rig_program("mov o0.x, 1");
    uint32_t *out = output(DPVM_FORMAT_R32UI, 16, 4);
    dpvm_cmd_set_cond_out_fmt(COMMANDS, surface);
    dpvm_cmd_set_cond_test(COMMANDS, DPVM_TEST_LESS);
    start();
    for (int i = 0; i < 64; i++)
        assert_int_equal(out[i], i == 2 * 16 + 11);
}

TEST(set_constf_fmt)
{
    uint64_t constants = rig_address(counting_words(1024));
    rig_program("mov o0.x, c0.x\n mov o0.y, c254.w\n mov o0.z, c255.w\n load o0.w, const[20]");
    uint32_t *out = output(DPVM_FORMAT_RGBA32UI, 1, 1);
    dpvm_cmd_set_constf_fmt(COMMANDS, constants, 256);
    start();
    assert_words(out, 100, 1119, 1123, 105);

    dpvm_cmd_set_constf_fmt(COMMANDS, constants, 255);
    start();
    assert_words(out, 100, 1119, 0, 105);
}

TEST(set_consti_fmt)
{
    uint64_t constants = rig_address(counting_words(128));
    rig_program("mov o0.x, ci0.y\n mov o0.y, ci31.w");
    uint32_t *out = output(DPVM_FORMAT_RG32UI, 1, 1);
    dpvm_cmd_set_consti_fmt(COMMANDS, constants, 32);
    start();
    assert_words(out, 101, 227);

    dpvm_cmd_set_consti_fmt(COMMANDS, constants + 4, 1);
    start();
    assert_words(out, 102, 0);
}

TEST(set_constb_fmt)
{
    uint32_t *bits = rig_allocate(4);
    *bits = 0x80000002;
    rig_program("sel o0.x, cb0, 1, 0\n sel o0.y, cb1, 1, 0\n sel o0.z, cb31, 1, 0");
    uint32_t *out = output(DPVM_FORMAT_RGBA32UI, 1, 1);
    dpvm_cmd_set_constb_fmt(COMMANDS, rig_address(bits));
    start();
    assert_words(out, 0, 1, 1, 0);
}

TEST(set_buffer)
{
    /* From host memory to GPU memory and back, with windows that end before the threads do. */
    uint32_t *words = counting_words(8);
    rig_program(".group 8\n shl r0.x, %id.x, 2\n load r0.y, buf0[r0.x]\n store buf15[r0.x], r0.y");
    dpvm_cmd_set_buffer(COMMANDS, 0, rig_address(words + 4), 14);
    dpvm_cmd_set_buffer(COMMANDS, 15, RIG_GPU_MEMORY, 32);
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    dpvm_cmd_set_buffer(COMMANDS, 0, RIG_GPU_MEMORY, 32);
    dpvm_cmd_set_buffer(COMMANDS, 15, rig_address(words), 20);
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    rig_run();
    assert_words(words, 104, 105, 106, 0, 0, 105, 106, 107);
}

TEST(set_image)
{
    uint32_t *words = counting_words(8);
    rig_program(".group 3, 3\n load.image r0, img15[%id.x, %id.y]\n add.i r0.x, r0.x, 100\n"
                "store.image img15[%id.x, %id.y], r0");
    struct dpvm_surface surface = rig_surface(words, DPVM_FORMAT_R32UI, 2, 2);
    surface.pitch = 3;
    dpvm_cmd_set_image(COMMANDS, 15, surface);
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    rig_run();
    assert_words(words, 200, 201, 102, 203, 204, 105, 106, 107);
}

TEST(launch_grid)
{
    rig_program(".group 5, 3, 3\n mad.i r0.x, %id.z, 9, %id.y\n mad.i r0.x, r0.x, 10, %id.x\n"
                "shl r0.x, r0.x, 2\n atom.add.i null, buf0[r0.x], 1");
    uint32_t *visits = buffer(0, DPVM_PAGE_BYTES * 2);
    dpvm_cmd_launch_grid(COMMANDS, 2, 3, 4);
    dpvm_cmd_launch_grid(COMMANDS, 2, 0, 4);
    rig_run();
    for (int i = 0; i < 2048; i++)
        assert_int_equal(visits[i], i < 10 * 9 * 12);
}

TEST(copy)
{
    enum {
        BYTES = (1 << 20) + 4099
    }; /* more than the copy engine takes at once */
    static uint8_t expected[BYTES + 16];
    uint8_t *data = (uint8_t *)counting_words(sizeof expected / 4 + 1);
    uint64_t at = rig_address(data);

    memcpy(expected, data, sizeof expected);
    memmove(expected + 7, expected + 2, BYTES);
    memmove(expected + 1, expected + 10, BYTES);

    dpvm_cmd_copy(COMMANDS, at + 7, at + 2, BYTES);
    dpvm_cmd_copy(COMMANDS, at + 1, at + 10, BYTES);
    dpvm_cmd_copy(COMMANDS, RIG_GPU_MEMORY + 3, at, BYTES);
    dpvm_cmd_fill(COMMANDS, at, 4096, 0);
    dpvm_cmd_copy(COMMANDS, at, RIG_GPU_MEMORY + 3, BYTES);
    dpvm_cmd_copy(COMMANDS, RIG_UNMAPPED, RIG_UNMAPPED, 0);
    rig_run();
    assert_memory_equal(data, expected, sizeof expected);
}

TEST(fill)
{
    uint32_t *words = counting_words(5);
    dpvm_cmd_fill(COMMANDS, rig_address(words + 1), 12, 0xdeadbeef);
    rig_run();
    assert_words(words, 100, 0xdeadbeef, 0xdeadbeef, 0xdeadbeef, 104);
}

TEST(fence)
{
    uint32_t *words = counting_words(2);
    dpvm_cmd_fence(COMMANDS, rig_address(words), 7);
    rig_program(".group 1\n loop\n endloop");
    dpvm_cmd_launch_grid(COMMANDS, 1, 1, 1);
    dpvm_cmd_fence(COMMANDS, rig_address(words + 1), 8);
    rig_submit(0);

    rig_await(0, DPVM_REG_COMMANDS_DONE, UINT32_MAX, 2);
    rig_abort(0);
    assert_words(words, 7, 101);
}

static bool needs_strict_mode(const char *name)
{
    return strstr(name, "flush_") || strstr(name, "inv_inp") || strstr(name, "inv_cond");
}

static int start_rig(void **state)
{
    return needs_strict_mode(*state) ? rig_start_strict(state) : rig_start(state);
}

int main(void)
{
    /* The list comes from the table, so a command with no test above does not compile. */
    const struct CMUnitTest tests[] = {
#define COMMAND(NAME, name, ...) {#name, test_##name, start_rig, rig_stop, (char[]){#name}},
#include "gpu/spec/commands.def"
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The part of test_commands.c that has one test for each command that binds memory. */
#pragma once

#include "tests/unit/command_setup.h"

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

/* The part of test_commands.c that has one test for each graphics command. */
#pragma once

#include "tests/unit/scene.h"

static void assert_refused(uint32_t argument)
{
    assert_int_equal(rig_run_to_fault(DPVM_FAULT_BAD_ARGUMENT).detail, argument);
}

TEST(select_stage)
{
    float *constants = memcpy(rig_allocate(48), (float[]){1, [4] = 2, [8] = 4, 0, 0, 0}, 48);
    const enum dpvm_stage stages[] = {DPVM_STAGE_VERTEX, DPVM_STAGE_FRAGMENT, DPVM_STAGE_COMPUTE};

    scene_start(2, 1);
    scene_vertices(EVERYWHERE(0, 0));
    scene_program(DPVM_STAGE_VERTEX, PASS_VERTEX "mov o1.x, c0.x");
    scene_program(DPVM_STAGE_FRAGMENT, ".stage fragment\n add.f o0.x, v1.x, c0.x");
    rig_program("mov o0.x, c0.x");
    for (int i = 0; i < 3; i++) {
        dpvm_cmd_select_stage(COMMANDS, stages[i]);
        dpvm_cmd_set_constf_fmt(COMMANDS, rig_address(constants + 4 * i), 1);
    }
    scene_draw(3);
    assert_picture("33");

    dpvm_cmd_start_program(COMMANDS);
    rig_run();
    assert_picture("44");

    dpvm_cmd_select_stage(COMMANDS, 4);
    assert_refused(0);
}

TEST(set_attribute)
{
    uint8_t *bytes = memcpy(rig_allocate(16), (uint8_t[]){255, 51, [8] = 102, 0}, 10);

    scene_start(1, 1);
    scene_vertices(EVERYWHERE(0, 0));
    dpvm_cmd_set_attribute(COMMANDS, 1, rig_address(bytes), 10, 8, DPVM_FORMAT_RG8,
                           DPVM_PER_INSTANCE);

    /* The third instance's element is outside the array. */
    const float expected[3][4] = {{1, 0.2F, 0, 1}, {0.4F, 0, 0, 1}, {0, 0, 0, 0}};
    for (int instance = 0; instance < 3; instance++) {
        dpvm_cmd_draw(COMMANDS, 3, 1, 0, instance);
        rig_run();
        assert_memory_equal(scene.pixels[0], expected[instance], sizeof *expected);
    }

    dpvm_cmd_set_attribute(COMMANDS, 16, 0, 0, 0, DPVM_FORMAT_R8, 0);
    assert_refused(0);
    dpvm_cmd_set_attribute(COMMANDS, 0, 0, 0, 2, DPVM_FORMAT_R8, 0);
    assert_refused(3);
    dpvm_cmd_set_attribute(COMMANDS, 0, 0, 0, 0, 0, 0);
    assert_refused(4);
}

TEST(set_indices)
{
    void *indices = memcpy(rig_allocate(12), (uint16_t[]){3, 4, 5}, 6);

    scene_start(2, 1);
    scene_vertices(EVERYWHERE(0, 1), EVERYWHERE(0, 2));
    dpvm_cmd_set_indices(COMMANDS, rig_address(indices), 6, 2);
    dpvm_cmd_draw_indexed(COMMANDS, 3, 1, 0, 0, 0);
    rig_run();
    assert_picture("22");

    memcpy(indices, (uint32_t[]){2, 1, 0}, 12);
    dpvm_cmd_set_indices(COMMANDS, rig_address(indices), 12, 4);
    dpvm_cmd_draw_indexed(COMMANDS, 3, 1, 0, 0, 0);
    rig_run();
    assert_picture("11");

    dpvm_cmd_set_indices(COMMANDS, 0, 0, 3);
    assert_refused(2);
}

TEST(set_topology)
{
    scene_start(4, 2);
    scene_program(DPVM_STAGE_FRAGMENT, PASS_FRAGMENT ".flat v1");
    scene_vertices(at_pixel(0, 0, 0, 1), at_pixel(0, 2, 0, 2), at_pixel(4, 0, 0, 3),
                   at_pixel(4, 2, 0, 4));
    dpvm_cmd_set_culling(COMMANDS, DPVM_CULL_BACK, DPVM_ANTICLOCKWISE);
    scene_draw(4);
    assert_picture("1110 1000");

    dpvm_cmd_set_topology(COMMANDS, DPVM_TRIANGLE_STRIP);
    scene_draw(4);
    assert_picture("1112 1222");

    dpvm_cmd_set_topology(COMMANDS, 0);
    assert_refused(0);
}

TEST(set_viewport)
{
    scene_start(5, 4);
    scene_program(DPVM_STAGE_FRAGMENT, ".stage fragment\n mul.f o0.x, v0.z, 10");
    scene_vertices(at_pixel(-1, 0, 0.25F, 0), at_pixel(9, 0, 0.25F, 0), at_pixel(-1, 2, 0.25F, 0));
    dpvm_cmd_set_viewport(COMMANDS, 1, 0, 2, 4, 0.2F, 0.6F);
    scene_draw(3);
    assert_picture("03300 03000 00000 00000");

    dpvm_cmd_set_viewport(COMMANDS, 2, 4, 2, -4, 0.6F, 0.2F);
    scene_draw(3);
    assert_picture("00000 00000 00500 00550");

    dpvm_cmd_set_viewport(COMMANDS, 0, 0, 8193, 1, 0, 1);
    assert_refused(2);
    dpvm_cmd_set_viewport(COMMANDS, 0, __builtin_nanf(""), 1, 1, 0, 1);
    assert_refused(1);
}

TEST(set_culling)
{
    const char *const expected[2][4] = {{"3", "1", "2", "0"}, {"3", "2", "1", "0"}};

    scene_start(1, 1);
    scene_add_colours();
    scene_vertices(EVERYWHERE(0, 1), at_pixel(0, 0, 0, 2), at_pixel(0, 2, 0, 2),
                   at_pixel(2, 0, 0, 2));
    for (int front = 0; front < 2; front++) {
        for (int faces = 0; faces < 4; faces++) {
            dpvm_cmd_set_culling(COMMANDS, faces, front);
            scene_draw(6);
            assert_picture(expected[front][faces]);
        }
    }

    dpvm_cmd_set_culling(COMMANDS, 4, 0);
    assert_refused(0);
}

/* The source is red 3 with alpha 5, the target 7 with alpha 11, and the constant 13 with 17. */
static const float *blended(uint32_t source, uint32_t target, uint32_t op)
{
    scene.pixels[0][0] = 7;
    scene.pixels[0][3] = 11;
    dpvm_cmd_set_blend(COMMANDS, 0, source, target, op, DPVM_FACTOR_TARGET, DPVM_FACTOR_CONSTANT,
                       DPVM_BLEND_ADD);
    scene_draw(3);
    return scene.pixels[0];
}

static void start_blending(void)
{
    scene_start(1, 1);
    scene_vertices(EVERYWHERE(0, 3));
    scene_program(DPVM_STAGE_FRAGMENT, PASS_FRAGMENT "mov o0.w, 5.0");
}

TEST(set_blend)
{
    const float factors[DPVM_FACTORS] = {0, 1, 3, -2, 7, -6, 5, -4, 11, -10, 13, -12, 17, -16};
    const float results[DPVM_BLEND_OPS] = {15 + 77, 15 - 77, 77 - 15, 3, 7};

    start_blending();
    dpvm_cmd_set_blend_constant(COMMANDS, 13, 0, 0, 17);
    for (int i = 0; i < DPVM_FACTORS; i++) {
        assert_true(blended(i, DPVM_FACTOR_ONE, DPVM_BLEND_ADD)[0] == 3 * factors[i] + 7);
        assert_true(blended(DPVM_FACTOR_ONE, i, DPVM_BLEND_ADD)[0] == 3 + 7 * factors[i]);
    }
    for (int op = 0; op < DPVM_BLEND_OPS; op++)
        assert_true(blended(DPVM_FACTOR_SOURCE_ALPHA, DPVM_FACTOR_TARGET_ALPHA, op)[0] ==
                    results[op]);

    dpvm_cmd_set_blend(COMMANDS, 4, 0, 0, 0, 0, 0, 0);
    assert_refused(0);
    dpvm_cmd_set_blend(COMMANDS, 0, 0, 0, 0, 0, DPVM_FACTORS, 0);
    assert_refused(5);
}

TEST(set_blend_constant)
{
    start_blending();
    assert_true(blended(0, 0, 0)[3] == 5 * 11);
    dpvm_cmd_set_blend_constant(COMMANDS, 13, 0, 0, 17);
    assert_true(blended(0, 0, 0)[3] == 5 * 11 + 11 * 17);
}

/* Each instance is one pixel further to the right, and shows its first vertex's number. */
static void start_instances(void)
{
    scene_start(4, 1);
    scene_program(DPVM_STAGE_VERTEX, PASS_VERTEX "cvt.f.u r0.x, %instance\n"
                                                 "mad.f o0.x, r0.x, 0.5, v0.x\n"
                                                 "cvt.f.u o1.x, %vertex");
    scene_program(DPVM_STAGE_FRAGMENT, PASS_FRAGMENT ".flat v1");
    scene_vertices(EVERYWHERE(0, 0), at_pixel(0, 0, 0, 0), at_pixel(1, 0, 0, 0),
                   at_pixel(0.5F, 1, 0, 0));
}

TEST(draw)
{
    start_instances();
    dpvm_cmd_draw(COMMANDS, 5, 2, 3, 1);
    dpvm_cmd_draw(COMMANDS, 2, 1, 3, 0);
    dpvm_cmd_draw(COMMANDS, 3, 0, 3, 0);
    rig_run();
    assert_picture("0330");
}

TEST(draw_indexed)
{
    void *indices = memcpy(rig_allocate(8), (uint16_t[]){0, 15, 13, 14}, 8);

    start_instances();
    dpvm_cmd_set_indices(COMMANDS, rig_address(indices), 8, 2);
    dpvm_cmd_draw_indexed(COMMANDS, 3, 2, 1, -10, 2);
    rig_run();
    assert_picture("0055");

    dpvm_cmd_draw_indexed(COMMANDS, 3, 1, 2, 0, 0);
    assert_refused(0);
}

/* The whole raster pipeline: coverage, clipping, order, depth, geometry programs and limits. */
#include <math.h>

#include "tests/unit/scene.h"

static uint32_t seed;

static uint32_t random_below(uint32_t limit)
{
    seed = seed * 1664525 + 1013904223;
    return (seed >> 8) % limit;
}

TEST(a_centre_on_an_edge_belongs_to_a_top_or_left_one)
{
    scene_start(5, 5);
    scene_add_colours();
    scene_vertices(at_pixel(0.5F, 0.5F, 0, 1), at_pixel(4.5F, 0.5F, 0, 1),
                   at_pixel(4.5F, 4.5F, 0, 1), at_pixel(0.5F, 4.5F, 0, 2),
                   at_pixel(4.5F, 4.5F, 0, 2), at_pixel(0.5F, 0.5F, 0, 2));
    scene_draw(6);
    assert_picture("11110 21110 22110 22210 00000");
}

enum {
    MOST_CELLS = 40
};

/*
 * A mesh of convex cells over the scene and `margin` pixels more. Its corners are on half pixels,
 * so that many edges pass through centres, and each has its own w. Depth rises along x.
 */
static uint32_t random_mesh(int cells, float margin, float depth_per_pixel)
{
    static struct point grid[MOST_CELLS + 1][MOST_CELLS + 1];
    float step = ((float)scene.width + 2 * margin) / (float)cells;

    for (int j = 0; j <= cells; j++) {
        for (int i = 0; i <= cells; i++) {
            float x = step * ((float)i + (float)random_below(100) / 400) - margin;
            float y = step * ((float)j + (float)random_below(100) / 400) - margin;
            x = roundf(2 * x) / 2;
            grid[j][i] = at_pixel(x, roundf(2 * y) / 2, 0.5F + (x - 64) * depth_per_pixel, 1);

            float w = (float)(1 << random_below(4));
            for (int c = 0; c < 4; c++)
                grid[j][i].position[c] *= w;
        }
    }

    struct point *next = scene_points(6 * cells * cells);
    for (int cell = 0; cell < cells * cells; cell++) {
        int i = cell % cells;
        int j = cell / cells;
        struct point ring[] = {grid[j][i], grid[j][i + 1], grid[j + 1][i + 1], grid[j + 1][i]};
        uint32_t first = random_below(4);

        for (uint32_t half = 0; half < 4; half += 2) {
            bool reversed = random_below(2);
            for (uint32_t corner = 0; corner < 3; corner++)
                *next++ = ring[(first + half + (reversed ? 2 - corner : corner)) % 4];
        }
    }
    return 6 * cells * cells;
}

static void assert_covered_once(uint32_t first_column, uint32_t end_column)
{
    for (uint32_t i = 0; i < scene.width * scene.height; i++) {
        bool is_inside = i % scene.width >= first_column && i % scene.width < end_column;
        if (scene.pixels[i][0] != (float)is_inside)
            fail_msg("pixel %u, %u was covered %g times", i % scene.width, i / scene.width,
                     scene.pixels[i][0]);
        scene.pixels[i][0] = 0;
    }
}

TEST(triangles_that_share_edges_cover_each_pixel_once)
{
    scene_start(128, 128);
    scene_add_colours();
    for (seed = 0; rig.used < RIG_RAM_BYTES / 2;) {
        int cells = 4 + (int)random_below(MOST_CELLS - 4);
        const uint64_t *counters = scene_draw(random_mesh(cells, 20, 0));
        assert_int_equal(counters[DPVM_COUNTER_FRAGMENTS], 128 * 128);
        assert_covered_once(0, 128);
    }
}

/* Depth is 0 at x = 24 and 1 at x = 104, and the outer cells cross the guard band too. */
TEST(clipped_triangles_do_too)
{
    scene_start(128, 128);
    scene_add_colours();
    seed = 1;
    for (int round = 0; round < 40; round++) {
        bool is_sloped = round % 2;
        uint32_t vertices = random_mesh(2 + round / 4, 300, is_sloped ? 1.0F / 80 : 0);
        uint64_t clipped = scene_draw(vertices)[DPVM_COUNTER_TRIANGLES_CLIPPED];
        assert_true(clipped > 0 || (round > 0 && !is_sloped));
        assert_covered_once(is_sloped ? 24 : 0, is_sloped ? 104 : 128);
    }
}

/* A floor at y = 1 that runs from behind the eye to 1,000 ahead. Its red is the distance. */
TEST(a_floor_through_the_eye_plane_keeps_its_perspective)
{
    scene_start(9, 32);
    scene_program(DPVM_STAGE_FRAGMENT, PASS_FRAGMENT "mov o0.y, v0.w");
    scene_vertices({{-500, 1, -6, -5}, {-5}}, {{500, 1, -6, -5}, {-5}},
                   {{0, 1, 999, 1000}, {1000}});
    scene_draw(3);

    for (uint32_t i = 0; i < 9 * 32; i++) {
        uint32_t row = i / 9;
        float y = ((float)row + 0.5F) / 16 - 1;
        float distance = y > 0 ? 1 / y : 0;
        assert_float_equal(scene.pixels[i][0], distance, 0.01F * distance);
        assert_float_equal(scene.pixels[i][1], y > 0 ? y : 0, 0.001F);
    }
}

TEST(noperspective_inputs_stay_linear_when_clipped)
{
    scene_start(8, 1);
    scene_program(DPVM_STAGE_FRAGMENT, PASS_FRAGMENT ".noperspective v1");
    scene_vertices({{-1, -1, 0, 1}, {0.5F}}, {{-1, 1, 0, 1}, {0.5F}}, {{35, 0, 0, 5}, {32.5F}});
    assert_int_equal(scene_draw(3)[DPVM_COUNTER_TRIANGLES_CLIPPED], 1);
    assert_picture("12345678");
}

TEST(positions_that_mean_nothing_draw_nothing)
{
    scene_start(2, 1);
    struct point *points =
        scene_vertices(EVERYWHERE(0, 1), EVERYWHERE(0, 1), EVERYWHERE(0, 1), EVERYWHERE(-1, 1));
    points[0].position[0] = NAN;
    points[3].position[3] = INFINITY;
    points[6] = (struct point){0};
    assert_int_equal(scene_draw(12)[DPVM_COUNTER_TRIANGLES_OUTSIDE], 4);
    assert_picture("00");
}

/* Several batches of one-pixel triangles. Each doubles what is there, so any two that swap would
 * show. */
enum {
    TRIANGLES = 34000,
    SIDE = 200
};

/* More triangles than a batch holds, over many tiles, so that every stage has several threads. */
static void check_order_of_blending(void)
{
    static float expected[SIDE][SIDE];

    struct point *next = scene_points(3 * TRIANGLES);
    memset(expected, 0, sizeof expected);
    seed = 2;
    for (uint32_t i = 0, x = 0, y = 0; i < TRIANGLES; i++) {
        if (random_below(3) == 0) {
            x = random_below(SIDE);
            y = random_below(SIDE);
        }
        float red = (float)random_below(100);
        *next++ = at_pixel((float)x, (float)y, 0, red);
        *next++ = at_pixel((float)x + 1.5F, (float)y, 0, red);
        *next++ = at_pixel((float)x, (float)y + 1.5F, 0, red);
        expected[y][x] = red + 2 * expected[y][x];
    }

    dpvm_cmd_set_blend_constant(COMMANDS, 2, 0, 0, 0);
    dpvm_cmd_set_blend(COMMANDS, 0, DPVM_FACTOR_ONE, DPVM_FACTOR_CONSTANT, DPVM_BLEND_ADD, 0, 0, 0);
    scene_draw(3 * TRIANGLES);
    for (int i = 0; i < SIDE * SIDE; i++)
        assert_true(scene.pixels[i][0] == expected[i / SIDE][i % SIDE]);
}

TEST(fragments_blend_in_the_order_of_submission)
{
    scene_start(SIDE, SIDE);
    check_order_of_blending();
}

#define EMIT(position, colour) COPY("o0", position) COPY("o1", colour) "emit\n"

TEST(they_do_after_a_geometry_program_and_a_late_test)
{
    scene_start(SIDE, SIDE);
    scene_program(DPVM_STAGE_GEOMETRY, ".stage geometry\n .emits 3\n" EMIT("v0", "v1")
                                           EMIT("v16", "v17") EMIT("v32", "v33"));
    scene_program(DPVM_STAGE_FRAGMENT, PASS_FRAGMENT "mov cond, 0.5");
    dpvm_cmd_set_cond_test(COMMANDS, DPVM_TEST_LESS_EQUAL);
    dpvm_cmd_set_cond_out_mask(COMMANDS, 1);
    check_order_of_blending();
}

/* One minus -1 is held at 1, so a quarter stays a quarter. */
TEST(a_signed_output_holds_its_blend_factors_too)
{
    int8_t *pixel = rig_allocate(sizeof(uint32_t));

    scene_start(1, 1);
    scene_vertices(EVERYWHERE(0, 0.25F));
    pixel[0] = -INT8_MAX;
    dpvm_cmd_set_out_fmt(COMMANDS, 0, rig_surface(pixel, DPVM_FORMAT_RGBA8_SNORM, 1, 1));
    dpvm_cmd_set_blend(COMMANDS, 0, DPVM_FACTOR_ONE_MINUS_TARGET, DPVM_FACTOR_ZERO, DPVM_BLEND_ADD,
                       0, 0, 0);
    scene_draw(3);
    assert_int_equal(pixel[0], 32);
}

static const uint64_t *draw_three_layers(const char *fragment, enum dpvm_test_location location)
{
    scene_start(3, 1);
    scene_program(DPVM_STAGE_FRAGMENT, fragment);
    scene_vertices(EVERYWHERE(0.5F, 1), EVERYWHERE(0.25F, 2), EVERYWHERE(0.75F, 3));
    dpvm_cmd_set_cond_test(COMMANDS, DPVM_TEST_LESS);
    dpvm_cmd_set_cond_out_mask(COMMANDS, 1);
    dpvm_cmd_set_cond_loc(COMMANDS, location);
    return scene_draw(9);
}

TEST(depth_is_tested_early_where_the_program_allows)
{
    const uint64_t *counters = draw_three_layers(PASS_FRAGMENT, DPVM_TEST_AFTER);
    assert_picture("222");
    assert_memory_equal(scene.depths, ((float[]){0.25F, 0.25F, 0.25F, 0}), 16);
    assert_int_equal(counters[DPVM_COUNTER_FRAGMENTS], 9);
    assert_int_equal(counters[DPVM_COUNTER_FAILED_EARLY], 3);
    assert_int_equal(counters[DPVM_COUNTER_QUADS_SHADED], 4);
    assert_int_equal(counters[DPVM_COUNTER_FRAGMENTS_WRITTEN], 6);
}

TEST(a_program_that_writes_depth_is_tested_late)
{
    const uint64_t *counters = draw_three_layers(PASS_FRAGMENT "sub.f cond, 1, cond", 0);
    assert_picture("333");
    assert_int_equal(counters[DPVM_COUNTER_FAILED_EARLY], 0);
    assert_int_equal(counters[DPVM_COUNTER_FAILED_LATE], 3);
}

TEST(a_discarded_fragment_leaves_its_depth_only_if_tested_before)
{
    const char *holed =
        PASS_FRAGMENT "mul.f r0.x, v0.x, v1.x\n cmp.eq.f p0, r0.x, 3\n (p0) discard";

    assert_int_equal(draw_three_layers(holed, DPVM_TEST_AFTER)[DPVM_COUNTER_FRAGMENTS_DISCARDED],
                     1);
    assert_picture("212");
    assert_true(scene.depths[1] == 0.5F);

    draw_three_layers(holed, DPVM_TEST_BEFORE);
    assert_picture("212");
    assert_true(scene.depths[1] == 0.25F);
}

TEST(every_depth_test)
{
    const char *const expected[] = {"0000", "0010", "0110", "0100", "1100", "1000", "1011", "1111"};

    scene_start(4, 1);
    scene_vertices(EVERYWHERE(0.5F, 1));
    memcpy(scene.depths, (float[]){0.25F, 0.5F, 0.75F, NAN}, 16);
    for (uint32_t test = 0; test <= DPVM_TEST_ALWAYS; test++) {
        dpvm_cmd_set_cond_test(COMMANDS, test);
        scene_draw(3);
        assert_picture(expected[test]);
    }
}

TEST(the_domain_and_the_write_mask_hold)
{
    scene_start(5, 4);
    scene_vertices(EVERYWHERE(0, 1));
    dpvm_cmd_set_domain(COMMANDS, 1, 1, 2, 1000);
    assert_int_equal(scene_draw(3)[DPVM_COUNTER_WRITES_OUTSIDE], 0);
    assert_picture("00000 01100 01100 01100");

    dpvm_cmd_set_out_mask(COMMANDS, 0xe);
    scene_draw(3);
    assert_picture("00000 00000 00000 00000");
}

TEST(tiles_that_share_their_bits_get_only_their_own_triangles)
{
    scene_start(4096, 2);
    scene_add_colours();
    scene_vertices(at_pixel(2050, -9, 0, 1), at_pixel(2050, 9, 0, 1), at_pixel(2060, 1, 0, 1),
                   at_pixel(0, 0, 0, 1), at_pixel(1.5F, 0, 0, 1), at_pixel(0, 1.5F, 0, 1));
    scene_draw(6);
    assert_true(scene.pixels[0][0] == 1 && scene.pixels[2][0] == 0 && scene.pixels[2050][0] == 1);
}

TEST(a_draw_with_no_end_can_be_aborted)
{
    const char *const programs[] = {PASS_FRAGMENT, PASS_FRAGMENT "loop\n endloop"};

    for (int i = 0; i < 2; i++) {
        uint32_t *started = rig_allocate(4);
        scene_start(100, 100);
        scene_vertices(EVERYWHERE(0, 1));
        scene_program(DPVM_STAGE_FRAGMENT, programs[i]);
        dpvm_cmd_fence(COMMANDS, rig_address(started), 1);
        dpvm_cmd_draw(COMMANDS, UINT32_MAX, UINT32_MAX, 0, 0);
        rig_submit(0);
        rig_await(0, DPVM_REG_COMMANDS_DONE, UINT32_MAX, 16);
        rig_abort(0);
        assert_int_equal(*started, 1);
    }
}

TEST(strict_mode_watches_vertices_too)
{
    scene_start(1, 1);
    struct point *points = scene_vertices(EVERYWHERE(0, 1));
    scene_draw(3);
    points[0].colour[0] = 2;
    dpvm_cmd_draw(COMMANDS, 3, 1, 0, 0);
    assert_int_equal(rig_run_to_fault(DPVM_FAULT_STALE).detail, DPVM_CMD_INV_INP_CACHE);

    scene_start(1, 1);
    scene_vertices(EVERYWHERE(0, 1));
    dpvm_cmd_draw(COMMANDS, 3, 1, 1, 0);
    assert_int_equal(rig_run_to_fault(DPVM_FAULT_OUTSIDE_SLOT).detail, DPVM_SLOT_ATTRIBUTE);

    scene_start(1, 1);
    scene_vertices(EVERYWHERE(0, 1));
    dpvm_cmd_draw(COMMANDS, 3, 1, 0, 0);
    assert_int_equal(rig_run_to_fault(DPVM_FAULT_UNFLUSHED).detail, DPVM_CMD_FLUSH_OUT_CACHE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        RIG_TEST(test_a_centre_on_an_edge_belongs_to_a_top_or_left_one),
        RIG_TEST(test_triangles_that_share_edges_cover_each_pixel_once),
        RIG_TEST(test_clipped_triangles_do_too),
        RIG_TEST(test_a_floor_through_the_eye_plane_keeps_its_perspective),
        RIG_TEST(test_noperspective_inputs_stay_linear_when_clipped),
        RIG_TEST(test_positions_that_mean_nothing_draw_nothing),
        RIG_TEST(test_fragments_blend_in_the_order_of_submission),
        RIG_TEST(test_they_do_after_a_geometry_program_and_a_late_test),
        RIG_TEST(test_a_signed_output_holds_its_blend_factors_too),
        RIG_TEST(test_depth_is_tested_early_where_the_program_allows),
        RIG_TEST(test_a_program_that_writes_depth_is_tested_late),
        RIG_TEST(test_a_discarded_fragment_leaves_its_depth_only_if_tested_before),
        RIG_TEST(test_every_depth_test),
        RIG_TEST(test_the_domain_and_the_write_mask_hold),
        RIG_TEST(test_tiles_that_share_their_bits_get_only_their_own_triangles),
        RIG_TEST(test_a_draw_with_no_end_can_be_aborted),
        RIG_STRICT_TEST(test_strict_mode_watches_vertices_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* The numbers that the graphics commands take. They are Vulkan's, where it has them. */
#pragma once

enum dpvm_stage {
    DPVM_STAGE_COMPUTE,
    DPVM_STAGE_VERTEX,
    DPVM_STAGE_GEOMETRY,
    DPVM_STAGE_FRAGMENT,
    DPVM_STAGES,
};

enum {
    DPVM_ATTRIBUTES = 16,
    DPVM_VARYINGS = 16, /* the registers that one stage hands to the next, the position included */
    DPVM_CORNERS = 3,   /* of a triangle */
    DPVM_MAX_EMITTED = 256,
    DPVM_MAX_VIEWPORT = 8192,
    DPVM_MAX_VIEWPORT_OFFSET = 32768,
    DPVM_SUBPIXEL_BITS = 8,
};

enum dpvm_topology {
    DPVM_TRIANGLE_LIST = 3,
    DPVM_TRIANGLE_STRIP = 4,
};

/* The faces to cull are a sum of these. */
enum {
    DPVM_CULL_NONE = 0,
    DPVM_CULL_FRONT = 1 << 0,
    DPVM_CULL_BACK = 1 << 1,
};

/* How the corners of a front face turn, as seen on the screen. */
enum dpvm_winding {
    DPVM_ANTICLOCKWISE,
    DPVM_CLOCKWISE,
};

enum dpvm_rate {
    DPVM_PER_VERTEX,
    DPVM_PER_INSTANCE,
};

/* The source is the fragment's colour, and the target is what the output holds already. */
enum dpvm_blend_factor {
    DPVM_FACTOR_ZERO,
    DPVM_FACTOR_ONE,
    DPVM_FACTOR_SOURCE,
    DPVM_FACTOR_ONE_MINUS_SOURCE,
    DPVM_FACTOR_TARGET,
    DPVM_FACTOR_ONE_MINUS_TARGET,
    DPVM_FACTOR_SOURCE_ALPHA,
    DPVM_FACTOR_ONE_MINUS_SOURCE_ALPHA,
    DPVM_FACTOR_TARGET_ALPHA,
    DPVM_FACTOR_ONE_MINUS_TARGET_ALPHA,
    DPVM_FACTOR_CONSTANT,
    DPVM_FACTOR_ONE_MINUS_CONSTANT,
    DPVM_FACTOR_CONSTANT_ALPHA,
    DPVM_FACTOR_ONE_MINUS_CONSTANT_ALPHA,
    DPVM_FACTORS,
};

enum dpvm_blend_op {
    DPVM_BLEND_ADD,
    DPVM_BLEND_SUBTRACT,         /* source - target */
    DPVM_BLEND_REVERSE_SUBTRACT, /* target - source */
    DPVM_BLEND_MIN,              /* these two ignore the factors */
    DPVM_BLEND_MAX,
    DPVM_BLEND_OPS,
};

/* "compute", "vertex", "geometry" or "fragment" */
extern const char *const dpvm_stage_names[DPVM_STAGES];

/* A ray, and a hierarchy for it that is sound in most places. */
#include "gpu/spec/rays.h"

#include "tests/fuzz/device/actions.h"

enum {
    MOST_NODES = 2 * DPVM_HIERARCHY_MAX_DEPTH + 8, /* a chain of them is too deep */
    MOST_TRIANGLES = 8,
    HIERARCHY_SLOT = 1,
};

/* A chain, in which each left child is a parent. Every box holds the ray. */
static void write_nodes(struct dpvm_hierarchy_node *nodes, uint32_t count, uint32_t triangles)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t children = i == 0 ? 1 : i + 2;
        bool is_parent = (i == 0 || i % 2 == 1) && children + 1 < count;

        nodes[i].box = (struct dpvm_box){{-2, -2, -2}, {2, 2, 2}};
        nodes[i].first = is_parent ? children : i / 2 % (triangles + 1);
        nodes[i].count = !is_parent;
    }

    for (uint32_t spoilt = take(1) % 3; spoilt > 0 && count > 0; spoilt--) {
        struct dpvm_hierarchy_node *node = &nodes[take(1) % count];
        node->first = take_word();
        node->count = take_word();
        node->box.low[take(1) % 3] = take_float();
    }
}

/* It ends where RAM does. */
static void bind_hierarchy(void)
{
    uint32_t nodes = take(1) % 2 ? take(1) % 8 : take(1) % MOST_NODES;
    uint32_t triangles = take(1) % MOST_TRIANGLES;
    uint32_t bytes = dpvm_hierarchy_size(nodes, triangles);
    struct dpvm_hierarchy_header *header = (void *)((char *)page(RAM_PAGES) - bytes);
    struct dpvm_hierarchy_node *node = (void *)(header + 1);
    struct dpvm_hierarchy_triangle *triangle = (void *)(node + nodes);

    *header = (struct dpvm_hierarchy_header){
        DPVM_HIERARCHY_MAGIC, DPVM_HIERARCHY_VERSION, nodes, triangles, {0}};
    write_nodes(node, nodes, triangles);

    for (uint32_t i = 0; i < triangles; i++)
        for (int corner = 0; corner < DPVM_CORNERS; corner++)
            for (int axis = 0; axis < 3; axis++)
                triangle[i].corners[corner][axis] = take_float();
    dpvm_cmd_set_buffer(&commands, HIERARCHY_SLOT, RAM_END - bytes, bytes);
}

static struct dpvm_operand scalar(uint16_t index)
{
    return (struct dpvm_operand){.kind = DPVM_OPERAND_SCALAR, .index = index};
}

/* Aims r1, and traces from r0. */
void add_trace(void)
{
    const struct dpvm_operand scene = {.kind = DPVM_OPERAND_SLOT,
                                       .index = DPVM_SLOT_BUFFER + HIERARCHY_SLOT};

    bind_hierarchy();
    for (int i = 0; i < DPVM_COMPONENTS; i++) {
        union dpvm_word word = {.f = take_float() + (i == DPVM_COMPONENTS - 1 ? 3.0F : 0)};

        append_instruction((struct dpvm_instruction){
            .opcode = DPVM_OP_MOV,
            .lane_count = DPVM_LANES,
            .operands = {scalar(DPVM_COMPONENTS + i),
                         {.kind = DPVM_OPERAND_IMMEDIATE, .value = word.u}}});
    }
    append_instruction((struct dpvm_instruction){
        .opcode = DPVM_OP_TRACE_NEAREST + take(1) % 2,
        .lane_count = DPVM_LANES,
        .operands = {scalar(0), scene, scalar(0), scalar(DPVM_COMPONENTS)}});
}

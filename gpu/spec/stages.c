/* What each stage lets its program use. */
#include "gpu/spec/program.h"

#define SPECIAL_BIT(NAME) (1U << DPVM_SPECIAL_##NAME)
#define EVERYWHERE (SPECIAL_BIT(LANE) | SPECIAL_BIT(MASK))

const char *const dpvm_stage_names[DPVM_STAGES] = {"compute", "vertex", "geometry", "fragment"};

static const struct {
    uint32_t specials;
    uint32_t vertices; /* how many sets of 16 inputs it has */
    uint32_t outputs;
} ALLOWED[DPVM_STAGES] = {
    [DPVM_STAGE_COMPUTE] = {SPECIAL_BIT(VERTEX) - 1, 0, DPVM_OUTPUTS},
    [DPVM_STAGE_VERTEX] = {EVERYWHERE | SPECIAL_BIT(VERTEX) | SPECIAL_BIT(INSTANCE), 1,
                           DPVM_VARYINGS},
    [DPVM_STAGE_GEOMETRY] = {EVERYWHERE | SPECIAL_BIT(PRIMITIVE) | SPECIAL_BIT(INSTANCE),
                             DPVM_CORNERS, DPVM_VARYINGS},
    [DPVM_STAGE_FRAGMENT] = {EVERYWHERE | SPECIAL_BIT(PRIMITIVE) | SPECIAL_BIT(FRONT), 1,
                             DPVM_OUTPUTS},
};

static bool has_side_effects(const struct dpvm_usage *usage)
{
    uint64_t images_and_buffers = dpvm_slot_bit(DPVM_SLOT_OUTPUT) - 1;

    return (usage->written & images_and_buffers) ||
           (usage->slots & dpvm_slot_bit(DPVM_SLOT_SHARED)) || usage->has_barrier;
}

enum dpvm_rule dpvm_check_stage(enum dpvm_stage stage, const struct dpvm_usage *usage)
{
    bool has_elements = stage == DPVM_STAGE_COMPUTE || stage == DPVM_STAGE_FRAGMENT;

    if ((usage->specials & ~ALLOWED[stage].specials) || usage->outputs >> ALLOWED[stage].outputs ||
        (usage->names_cond && !has_elements))
        return DPVM_RULE_STAGE_REGISTER;
    for (uint32_t vertex = ALLOWED[stage].vertices; vertex < DPVM_CORNERS; vertex++)
        if (usage->inputs[vertex])
            return DPVM_RULE_STAGE_REGISTER;

    if ((usage->emits && stage != DPVM_STAGE_GEOMETRY) || (usage->discards && !has_elements))
        return DPVM_RULE_STAGE_OPCODE;
    if (stage != DPVM_STAGE_COMPUTE && has_side_effects(usage))
        return DPVM_RULE_SIDE_EFFECT;
    return DPVM_RULES_KEPT;
}

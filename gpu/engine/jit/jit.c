/* The engine: finds or makes the code for a launch, and runs it. */
#include "gpu/engine/jit/jit.h"

#include "gpu/engine/jit/cache.h"

/* Knowing this much removes the checks on a small table, and seldom calls for other code. */
static uint32_t least_bytes(uint32_t bytes)
{
    static const uint32_t CLASSES[] = {65536, 4096, 256, 0};
    const uint32_t *class = CLASSES;

    while (*class > bytes)
        class ++;
    return *class;
}

static struct jit_variant variant_of(const struct dpvm_launch *launch, uint32_t width)
{
    const struct dpvm_output_state *output = &launch->output;
    struct jit_variant variant = {
        .width = width,
        .counting = launch->counting,
        .over_domain = launch->over_domain,
        .plain_output = launch->over_domain && output->test == DPVM_TEST_ALWAYS &&
                        !output->store_value && output->channels == DPVM_ALL_CHANNELS,
    };

    for (int slot = 0; slot < DPVM_SLOT_CONDITIONAL; slot++) {
        const struct dpvm_view *view = &launch->views[slot];
        if (view->format) {
            variant.surfaces[slot].format = view->format->number;
            variant.surfaces[slot].tiling = view->surface.tiling;
            variant.surfaces[slot].fetch4 = view->sampling & DPVM_SAMPLE_FETCH4;
        }
    }
    for (int buffer = 0; buffer < DPVM_BUFFERS; buffer++)
        variant.least_bytes[buffer] = least_bytes(launch->views[DPVM_SLOT_BUFFER + buffer].bytes);
    return variant;
}

bool dpvm_jit_run(const struct dpvm_launch *launch, uint32_t width, struct dpvm_tally *tally)
{
    struct jit_variant variant = variant_of(launch, width);
    const struct jit_code *code = jit_cache_acquire(launch, &variant);

    if (!code)
        return false;
    jit_run_groups(code, launch, tally);
    jit_cache_release(code);
    return true;
}

static void run(struct dpvm_engine *engine, const struct dpvm_launch *launch,
                struct dpvm_tally *tally)
{
    (void)engine;
    if (!dpvm_jit_run(launch, jit_host_width(), tally))
        dpvm_interpreter.run(&dpvm_interpreter, launch, tally);
}

struct dpvm_engine dpvm_jit = {"JIT", DPVM_ENGINE_JIT, run};

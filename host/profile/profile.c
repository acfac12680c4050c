/* `gaston profile`: runs one kernel on the timing model, and says where the clocks went. */
#include <stdlib.h>
#include <string.h>

#include "host/launch/job.h"
#include "host/profile/heat_map.h"
#include "host/profile/model.h"
#include "host/profile/report.h"
#include "host/profile/warp_timeline.h"
#include "host/subcommands.h"
#include "host/util/error.h"
#include "host/util/file.h"
#include "host/util/number.h"

static struct {
    const char *json;
    const char *heat_map;
    const char *timeline;
    uint32_t sample;
    bool brief;
} options;

static void take_option(int letter, const char *argument)
{
    switch (letter) {
    case 'j':
        options.json = argument;
        break;
    case 'm':
        options.heat_map = argument;
        break;
    case 't':
        options.timeline = argument;
        break;
    case 's':
        options.sample = number_argument("--sample", argument, 1, UINT32_MAX);
        break;
    case 'b':
        options.brief = true;
        break;
    default:
        model_print_parameters();
        exit(0);
    }
}

static const struct launch_command COMMAND = {
    .usage = "Usage: gaston profile KERNEL.elf (--groups X,Y,Z | --domain WxH) [OPTION]...\n"
             "Runs one kernel on a model of a GPU, and says where the clocks go.\n\n"
             "  --json FILE           save the summary\n"
             "  --heat-map FILE.png   draw cost and divergence over the domain or grid\n"
             "  --timeline FILE.json  save a timeline of the warps, for Perfetto\n"
             "  --sample N            estimate from about one group in N, and skip the others\n"
             "  --brief               leave out the listing\n"
             "  --parameters          list what --model can change\n",
    .options = (const struct option[]){{"json", required_argument, NULL, 'j'},
                                       {"heat-map", required_argument, NULL, 'm'},
                                       {"timeline", required_argument, NULL, 't'},
                                       {"sample", required_argument, NULL, 's'},
                                       {"brief", no_argument, NULL, 'b'},
                                       {"parameters", no_argument, NULL, 'p'},
                                       {0}},
    .take_option = take_option,
};

/* What the model reports, kept until the launch is over. */
struct findings {
    struct dpvm_profile profile;
    struct heat_map *heat_map;      /* or NULL */
    struct warp_timeline *timeline; /* or NULL */
};

static void stalled(void *self, const struct dpvm_warp_record *warp, enum dpvm_stall cause,
                    uint32_t instruction, uint64_t from, uint64_t until)
{
    struct findings *findings = self;
    warp_timeline_add_stall(findings->timeline, warp, cause, instruction, from, until);
}

static void warp_finished(void *self, const struct dpvm_launch *launch,
                          const struct dpvm_warp_record *warp, uint64_t at)
{
    struct findings *findings = self;

    if (findings->heat_map)
        heat_map_add(findings->heat_map, launch, warp);
    if (findings->timeline)
        warp_timeline_add_stay(findings->timeline, warp, at);
}

static void launch_finished(void *self, const struct dpvm_launch *launch,
                            const struct dpvm_profile *profile)
{
    struct findings *findings = self;
    size_t bytes = (launch->program->instruction_count + 1) * sizeof *profile->instructions;

    findings->profile = *profile;
    findings->profile.instructions = memcpy(allocate(bytes), profile->instructions, bytes);
}

static void check_options(const struct launch_arguments *arguments)
{
    const char *outputs[] = {options.json, options.heat_map, options.timeline};

    if (arguments->engine)
        fail_usage("a profile always runs on the timing model, so it takes no --engine");
    if (arguments->repeat)
        fail_usage("every run takes the same clocks, so there is no need for --repeat");
    if (options.sample > 1 && arguments->saves.count > 0)
        fail_usage("--sample skips most groups, so there is no whole result for --save");

    for (size_t i = 0; i < sizeof outputs / sizeof *outputs; i++) {
        if (outputs[i] && same_file(outputs[i], arguments->kernel))
            fail_usage("%s is the kernel, and would be overwritten", outputs[i]);
        if (outputs[i])
            check_writable(outputs[i]);
    }
}

int profile_main(int argc, char **argv)
{
    struct launch_arguments arguments = launch_parse(argc, argv, &COMMAND);
    check_options(&arguments);

    struct findings findings = {
        .heat_map = options.heat_map ? heat_map_create() : NULL,
        .timeline = options.timeline ? warp_timeline_create() : NULL,
    };
    struct dpvm_timing *timing = model_create(arguments.model ? arguments.model : DEFAULT_MODEL);
    timing->sample = options.sample;
    timing->listener = (struct dpvm_timing_listener){&findings, options.timeline ? stalled : NULL,
                                                     warp_finished, launch_finished};

    struct launch_job *job = launch_prepare(&arguments, &timing->engine);
    launch_run(job);
    launch_save(job);

    struct report report = {&timing->parameters, dpvm_kernel_elf(job->kernel), &findings.profile};
    summary_print(&report);
    if (!options.brief)
        listing_print(&report);
    if (arguments.counters)
        dpvm_print_counters(stdout, job->counters);

    if (options.json)
        summary_save_json(&report, options.json);
    if (options.heat_map)
        heat_map_save(findings.heat_map, options.heat_map);
    if (options.timeline)
        warp_timeline_save(findings.timeline, timing->parameters.multiprocessors, options.timeline);

    launch_close(job);
    free(findings.profile.instructions);
    free(timing);
    return 0;
}

/* The summary of a profile, for people. */
#include <inttypes.h>
#include <stdio.h>

#include "host/profile/report.h"

static void print_share(const char *what, double share)
{
    static const char BAR[] = "##############################";
    int length = (int)(share * (sizeof BAR - 1) + 0.5);

    printf("  %-32s %5.1f%%%s%.*s\n", what, 100 * share, length ? " " : "", length, BAR);
}

static void print_occupancy(const struct report *report)
{
    const struct dpvm_profile *profile = report->profile;

    printf("\nOccupancy: room for %u of %u warps in a multiprocessor (%.0f%%), limited by %s\n",
           profile->resident_warps, report->parameters->warps, 100 * report_occupancy(report),
           LIMIT_LABELS[profile->limit].words);
    for (int limit = 0; limit < DPVM_LIMITS; limit++)
        if (profile->groups_allowed[limit] != UINT32_MAX)
            printf("  groups that fit in the %-13s %u\n", LIMIT_LABELS[limit].words,
                   profile->groups_allowed[limit]);

    if (profile->groups_allowed[profile->limit] == 0)
        printf("  Not even one group fits: such a GPU would refuse it. The model runs one at a "
               "time.\n");
    print_share("in use, on average", report_achieved_occupancy(report));
}

static void print_time(const struct report *report)
{
    const struct dpvm_profile *profile = report->profile;
    uint64_t warp_clocks = report_warp_clocks(report);

    printf("\nHow busy each part is\n");
    for (int pipe = 0; pipe < DPVM_PIPES; pipe++)
        if (profile->pipe_clocks[pipe] > 0)
            print_share(PIPE_LABELS[pipe].words, report_pipe_use(report, pipe));
    print_share("memory bandwidth", report_bandwidth_use(report));

    printf("\nWhere a warp's time goes\n");
    print_share("issuing", ratio(profile->issues, warp_clocks));
    for (int cause = 0; cause < DPVM_STALLS; cause++)
        if (profile->stalls[cause] > 0)
            print_share(STALL_LABELS[cause].words, ratio(profile->stalls[cause], warp_clocks));
}

static void print_memory(const struct dpvm_profile *profile)
{
    printf("\nMemory\n");
    printf("  global: %" PRIu64 " accesses, %.2f transactions for each; %" PRIu64
           " bytes past the caches\n",
           profile->accesses, ratio(profile->transactions, profile->accesses),
           profile->memory_bytes);
    printf("  shared: %" PRIu64 " accesses, %.2f passes for each; %" PRIu64 " bank conflicts\n",
           profile->shared_accesses, ratio(profile->shared_passes, profile->shared_accesses),
           profile->bank_conflicts);

    for (int cache = 0; cache < DPVM_CACHE_KINDS; cache++) {
        uint64_t lookups = profile->hits[cache] + profile->misses[cache];
        if (lookups > 0)
            printf("  %s: %.1f%% hits of %" PRIu64 "\n", CACHE_LABELS[cache].words,
                   100 * ratio(profile->hits[cache], lookups), lookups);
    }
}

void summary_print(const struct report *report)
{
    const struct dpvm_profile *profile = report->profile;

    printf("%" PRIu64 " clocks for %" PRIu64 " group%s\n", profile->clocks, profile->groups,
           profile->groups == 1 ? "" : "s");
    if (profile->timed_groups < profile->groups)
        printf("That is an estimate from %" PRIu64
               " of them. All counts below are of those alone.\n",
               profile->timed_groups);
    printf("%" PRIu64 " warp instructions, with %.1f%% of their lanes active\n", profile->issues,
           100 * report_lane_use(profile->lanes, profile->issues));

    print_occupancy(report);
    print_time(report);
    print_memory(profile);
}

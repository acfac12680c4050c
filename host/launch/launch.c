/* `gaston launch`: runs one kernel on a GPU inside this process, with no boot. */
#include <stdlib.h>

#include "host/launch/job.h"
#include "host/subcommands.h"
#include "host/util/error.h"

static const struct launch_command COMMAND = {
    .usage = "Usage: gaston launch KERNEL.elf (--groups X,Y,Z | --domain WxH) [OPTION]...\n"
             "Runs one GPU kernel on the host, with no boot. It writes only what --save names.\n",
};

static int compare_times(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_times(double *times, unsigned count)
{
    qsort(times, count, sizeof *times, compare_times);
    double median = (times[(count - 1) / 2] + times[count / 2]) / 2;
    printf("median_ms=%.3f min_ms=%.3f\n", median, times[0]);
}

int launch_main(int argc, char **argv)
{
    struct launch_arguments arguments = launch_parse(argc, argv, &COMMAND);
    struct launch_job *job = launch_prepare(&arguments, NULL);

    unsigned runs = arguments.repeat ? arguments.repeat : 1;
    double *times = allocate(runs * sizeof *times);
    for (unsigned i = 0; i < runs; i++)
        times[i] = launch_run(job);
    launch_save(job);

    printf("%s: first run %.3f ms\n", dpvm_device_info(job->gpu)->description, times[0]);
    if (arguments.counters)
        dpvm_print_counters(stdout, job->counters);
    if (arguments.repeat)
        print_times(times, runs);

    free(times);
    launch_close(job);
    return 0;
}

/* The `gaston` command: finds the subcommand and hands over to it. */
#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "host/subcommands.h"
#include "host/util/error.h"

struct subcommand {
    const char *name;
    const char *summary;
    int (*main)(int argc, char **argv);
};

static const struct subcommand subcommands[] = {
#define SUBCOMMAND(name, summary) {#name, summary, name##_main},
#include "host/subcommands.def"
#undef SUBCOMMAND
    {NULL, NULL, NULL},
};

static void print_usage(FILE *to)
{
    fputs("Usage: gaston COMMAND [ARGUMENT]...\n\nCommands:\n", to);
    for (const struct subcommand *command = subcommands; command->name; command++)
        fprintf(to, "  %-9s %s\n", command->name, command->summary);
    fputs("\nEvery command has --help. `gaston --version` prints the version.\n", to);
}

static int run_subcommand(int argc, char **argv)
{
    for (const struct subcommand *command = subcommands; command->name; command++) {
        if (strcmp(command->name, argv[0]) != 0)
            continue;

        /* Our messages, and those of getopt, start with this. */
        argv[0] = format("gaston %s", command->name);
        program_invocation_short_name = argv[0];
        return command->main(argc, argv);
    }
    fail_usage("'%s' is not a command", argv[0]);
}

int help_main(int argc, char **argv)
{
    static char help[] = "--help";

    if (argc > 1 && argv[1][0] != '-')
        return run_subcommand(2, (char *[]){argv[1], help, NULL});

    print_usage(stdout);
    return 0;
}

int main(int argc, char **argv)
{
    int status = 0;

    if (argc < 2) {
        print_usage(stderr);
        return EXIT_USAGE;
    }

    if (strcmp(argv[1], "--version") == 0)
        puts("gaston " GASTON_VERSION);
    else if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        print_usage(stdout);
    else
        status = run_subcommand(argc - 1, argv + 1);

    if (fflush(stdout) != 0 || ferror(stdout))
        fail("cannot write to standard output");
    return status;
}

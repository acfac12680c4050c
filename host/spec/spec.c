/* `gaston spec`: the tables of gpu/spec/, for programs that cannot include them. */
#include "host/spec/spec.h"

#include <getopt.h>
#include <stdbool.h>
#include <stdio.h>

#include "host/subcommands.h"
#include "host/util/error.h"

static const char HELP[] =
    "Usage: gaston spec [--header]\n"
    "Prints the GPU's registers, commands, instructions, formats and faults as JSON.\n\n"
    "      --header  print a C header for a driver of your own instead\n"
    "  -h, --help    show this text\n";

int spec_main(int argc, char **argv)
{
    static const struct option OPTIONS[] = {
        {"header", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    bool header = false;

    for (int option; (option = getopt_long(argc, argv, "h", OPTIONS, NULL)) != -1;) {
        if (option == 'h') {
            fputs(HELP, stdout);
            return 0;
        }
        if (option != 'c')
            suggest_help();
        header = true;
    }
    if (optind < argc)
        fail_usage("unexpected argument '%s'", argv[optind]);

    if (header)
        spec_print_header();
    else
        spec_print_json();
    return 0;
}

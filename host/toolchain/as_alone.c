/* `gaston as` as a program of its own, so that the build's kernels need not wait for the rest. */
#include "host/subcommands.h"

int main(int argc, char **argv)
{
    return as_main(argc, argv);
}

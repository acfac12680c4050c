/* `gaston cc` as a program of its own, so that the build's kernels need not wait for the rest. */
#include "host/subcommands.h"

int main(int argc, char **argv)
{
    return cc_main(argc, argv);
}

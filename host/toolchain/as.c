/* `gaston as` and `gaston dis`. Their bodies are in the toolchain, where the OS finds them too. */
#include "gpu/toolchain/commands.h"
#include "host/subcommands.h"
#include "host/util/file.h"

static const struct dpvm_files FILES = {read_file, replace_file};

int as_main(int argc, char **argv)
{
    return dpvm_as_command(argc, argv, &FILES);
}

int dis_main(int argc, char **argv)
{
    return dpvm_dis_command(argc, argv, &FILES);
}

/* The entry point of each subcommand. It returns the exit status. */
#pragma once

#define SUBCOMMAND(name, summary) int name##_main(int argc, char **argv);
#include "host/subcommands.def"
#undef SUBCOMMAND

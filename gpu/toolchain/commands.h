/* `as` and `dis` as whole commands, for the host and for the OS. Each returns an exit status. */
#pragma once

#include <stddef.h>

/* How the program around them handles whole files. On failure these say why, and end it. */
struct dpvm_files {
    void *(*read)(const char *path, size_t limit, size_t *bytes); /* memory from malloc */
    void (*replace)(const char *path, const void *contents, size_t bytes);
};

int dpvm_as_command(int argc, char **argv, const struct dpvm_files *files);
int dpvm_dis_command(int argc, char **argv, const struct dpvm_files *files);

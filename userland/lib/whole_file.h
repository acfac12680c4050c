/* Whole files. On failure, each function names the file and the cause, and ends the program. */
#pragma once

#include <stddef.h>

/* Reads a file or a pipe of at most `limit` bytes. The caller frees the result. */
void *whole_file_read(const char *path, size_t limit, size_t *bytes);

/* The file ends up with all of the new contents, or as it was. */
void whole_file_replace(const char *path, const void *contents, size_t bytes);

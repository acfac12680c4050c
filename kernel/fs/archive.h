/* Unpacking tar archives. */
#pragma once

#include "kernel/base.h"

/* Copies the archive's files and directories into `directory`. Panics if that cannot be done. */
void archive_unpack(const char *archive, size_t size, const char *directory);

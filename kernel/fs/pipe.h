/* Pipes. */
#pragma once

#include "kernel/fs/file.h"

/* ends[0] is for reading and ends[1] for writing. `flags` may hold O_NONBLOCK. */
int pipe_create(struct file *ends[2], unsigned flags);

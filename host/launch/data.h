/* Buffers and surfaces: from the command line into GPU-visible memory, and out again to files. */
#pragma once

#include "host/launch/job.h"

/* Each takes what follows the = of its option, and fills in `data`, whose resource is set. */
void load_buffer(struct dpvm_connection *gpu, struct launch_data *data, const char *value);
void load_surface(struct dpvm_connection *gpu, struct launch_data *data, const char *value);

bool is_png_name(const char *path);
void save_data(const struct launch_data *data, const char *path);

/* Host memory, or the end of the command. */
struct dpvm_memory *allocate_for_gpu(struct dpvm_connection *gpu, uint64_t bytes);

/* Host memory that starts as a file's bytes. */
struct dpvm_memory *load_file(struct dpvm_connection *gpu, const char *path);

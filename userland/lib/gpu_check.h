/* For the GPU's tests in userland/tests/. Each function ends the test if anything goes wrong. */
#pragma once

#include "gpu/runtime/dpvm.h"
#include "userland/lib/check.h"

/* Skips the test if no DPVM is attached. */
struct dpvm_connection *gpu_check_open(void);
int gpu_check_open_file(void);

/* Runs saxpy on numbers that depend on the seed, and checks every result. */
void gpu_check_saxpy(struct dpvm_connection *gpu, int seed);

/* Submits a kernel that never ends, and returns once it is running. It keeps storing to `word`. */
int64_t gpu_check_spin(struct dpvm_connection *gpu, const struct dpvm_memory *word);

/* What a process could leak. */
struct gpu_check_stock {
    uint64_t ram;
    uint64_t gpu_memory;
    uint64_t contexts;
};
struct gpu_check_stock gpu_check_take_stock(struct dpvm_connection *gpu);
void gpu_check_same_stock(struct dpvm_connection *gpu, struct gpu_check_stock before);

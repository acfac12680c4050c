/* The device in a Linux process: a thread for each context, a pool for launches, GPU memory. */
#pragma once

#include "gpu/device/device.h"

enum {
    DPVM_DEFAULT_MEMORY_BYTES = 256 << 20,
    DPVM_MAX_THREADS = 1024,
};

struct dpvm_hosted_options {
    struct dpvm_bus bus;
    struct dpvm_observer observer;
    struct dpvm_engine *engine; /* see engines.h; NULL for the interpreter */
    unsigned threads;           /* 0 for one on each core */
    uint64_t memory_bytes;      /* 0 for the default */
    bool strict;
    unsigned misbehaviour;
};

struct dpvm_hosted;

/* Returns NULL, with errno set, if there is not enough memory or there are too few threads. */
struct dpvm_hosted *dpvm_hosted_start(const struct dpvm_hosted_options *options);

struct dpvm_device *dpvm_hosted_device(struct dpvm_hosted *hosted);

/* Aborts whatever is running, ends the threads and frees the device. */
void dpvm_hosted_stop(struct dpvm_hosted *hosted);

/*
 * A worker runs one kernel on one contender, whenever worker.py asks. Each is its own process,
 * since the contenders bring different versions of LLVM. worker.c is the part that they share.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    MAX_BUFFERS = 4
};

struct job {
    const char *kernel;  /* a file; for the CPU, the name of a function */
    const char *options; /* these mean something only to the contender */
    unsigned threads;
    uint32_t groups[3];

    const void *push; /* 32-bit arguments */
    size_t push_bytes;

    unsigned buffer_count; /* inputs, and then the output */
    size_t buffer_bytes[MAX_BUFFERS];
    void *buffers[MAX_BUFFERS];
};

/* Starts the device, sets job->buffers to memory that it can use, and returns its description. */
const char *contender_open(struct job *job);

void contender_load(const struct job *job);

/* Returns when the output is in its buffer. */
void contender_launch(const struct job *job, const uint32_t groups[3]);

/* The kernel's file, whole. */
const void *kernel_file(const struct job *job, size_t *bytes);

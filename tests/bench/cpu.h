/* The workloads as ordinary C, for on_cpu.c. */
#pragma once

#include "tests/bench/worker.h"

/* The push constants of julia and qjulia. */
struct picture_size {
    uint32_t width;
    uint32_t height;
};

enum {
    FFT_POINTS = 1024,
    JULIA_ITERATIONS = 256,
};

#define JULIA_C_X (-0.8f)
#define JULIA_C_Y 0.156f
#define JULIA_VIEW_X 3.2f
#define JULIA_VIEW_Y 1.8f

/* Each computes one row of the output: of a picture, of a matrix, or a whole transform. */
void julia_scalar(const struct job *job, unsigned row);
void julia_avx2(const struct job *job, unsigned row);
void qjulia_scalar(const struct job *job, unsigned row);
void gpuray_scalar(const struct job *job, unsigned row);
void matmul_scalar(const struct job *job, unsigned row);
void fft_scalar(const struct job *job, unsigned row);

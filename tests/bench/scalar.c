/* The workloads in scalar C. bench.mk keeps the compiler from vectorising this file. */
#include <complex.h>
#include <string.h>

#include "tests/bench/cpu.h"
#include "tests/bench/qjulia_model.h"
#include "userland/lib/gpuray_model.h"

void julia_scalar(const struct job *job, unsigned row)
{
    const struct picture_size *size = job->push;
    float *counts = (float *)job->buffers[0] + row * size->width;

    for (unsigned column = 0; column < size->width; column++) {
        float x = (column + 0.5f) * (JULIA_VIEW_X / size->width) - JULIA_VIEW_X / 2;
        float y = (row + 0.5f) * (JULIA_VIEW_Y / size->height) - JULIA_VIEW_Y / 2;
        int count = 0;

        for (; count < JULIA_ITERATIONS && x * x + y * y <= 4; count++) {
            float next_x = x * x - y * y + JULIA_C_X;
            y = 2 * x * y + JULIA_C_Y;
            x = next_x;
        }
        counts[column] = count;
    }
}

void qjulia_scalar(const struct job *job, unsigned row)
{
    const struct picture_size *size = job->push;
    float *shades = (float *)job->buffers[0] + row * size->width;

    for (unsigned column = 0; column < size->width; column++)
        shades[column] = qjulia_pixel(column, row, size->width, size->height);
}

void gpuray_scalar(const struct job *job, unsigned row)
{
    struct ray_scene scene = {*(const struct ray_view *)job->push, job->buffers[0]};
    uint32_t *pixels = (uint32_t *)job->buffers[1] + row * scene.view.width;

    for (unsigned column = 0; column < scene.view.width; column++)
        pixels[column] = ray_pixel(&scene, column, row);
}

/* Along the rows of B, which is the order that suits a cache. */
void matmul_scalar(const struct job *job, unsigned row)
{
    size_t size = *(const uint32_t *)job->push;
    const float *restrict a = (const float *)job->buffers[0] + row * size;
    const float *restrict b = job->buffers[1];
    float *restrict c = (float *)job->buffers[2] + row * size;

    memset(c, 0, size * sizeof *c);
    for (size_t k = 0; k < size; k++)
        for (size_t column = 0; column < size; column++)
            c[column] += a[k] * b[k * size + column];
}

void fft_scalar(const struct job *job, unsigned row)
{
    enum {
        HALF = FFT_POINTS / 2
    };
    const float complex *from = (const float complex *)job->buffers[0] + row * FFT_POINTS;
    const float complex *twiddles = job->buffers[1];
    float complex *target = (float complex *)job->buffers[2] + row * FFT_POINTS;
    float complex spare[FFT_POINTS];

    /* The number of passes is even, so the last one writes the target. */
    for (unsigned span = 1, stride = HALF; span < FFT_POINTS; span *= 2, stride /= 2) {
        float complex *to = from == spare ? target : spare;

        for (unsigned i = 0; i < HALF; i++) {
            unsigned k = i & (span - 1);
            float complex a = from[i + HALF];
            float complex b = twiddles[k * stride];

            /* Written out, because C's own product also tests for infinities. */
            float complex odd = __builtin_complex(crealf(a) * crealf(b) - cimagf(a) * cimagf(b),
                                                  crealf(a) * cimagf(b) + cimagf(a) * crealf(b));
            to[2 * i - k] = from[i] + odd;
            to[2 * i - k + span] = from[i] - odd;
        }
        from = to;
    }
}

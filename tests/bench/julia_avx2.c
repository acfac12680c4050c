/* julia in AVX2 by hand: blocks of 8x4 pixels, as four independent vectors, with no blending. */
#include <immintrin.h>

#include "tests/bench/cpu.h"

enum {
    LANES = 8,
    VECTORS = 4,
};

/* A lane that has escaped keeps going, and overflows; but it never compares as inside again. */
static void iterate(__m256 x[VECTORS], __m256 y[VECTORS], __m256i counts[VECTORS])
{
    const __m256 c_x = _mm256_set1_ps(JULIA_C_X);
    const __m256 c_y = _mm256_set1_ps(JULIA_C_Y);
    const __m256 limit = _mm256_set1_ps(4);

    for (int step = 0; step < JULIA_ITERATIONS; step++) {
        __m256 any = _mm256_setzero_ps();

#pragma GCC unroll 4
        for (int i = 0; i < VECTORS; i++) {
            __m256 yy = y[i] * y[i];
            __m256 inside = _mm256_cmp_ps(_mm256_fmadd_ps(x[i], x[i], yy), limit, _CMP_LE_OQ);

            any = _mm256_or_ps(any, inside);
            counts[i] = _mm256_sub_epi32(counts[i], _mm256_castps_si256(inside));
            y[i] = _mm256_fmadd_ps(x[i] + x[i], y[i], c_y);
            x[i] = _mm256_fmadd_ps(x[i], x[i], c_x) - yy;
        }
        if (_mm256_testz_ps(any, any))
            break;
    }
}

void julia_avx2(const struct job *job, unsigned row)
{
    const struct picture_size *size = job->push;
    float *output = (float *)job->buffers[0] + row * size->width;
    const __m256 centres = _mm256_setr_ps(0, 1, 2, 3, 4, 5, 6, 7) + 0.5f;

    if (row % VECTORS != 0)
        return; /* it is a part of the block above */

    for (unsigned column = 0; column < size->width; column += LANES) {
        __m256 x[VECTORS];
        __m256 y[VECTORS];
        __m256i counts[VECTORS] = {0};

        for (int i = 0; i < VECTORS; i++) {
            x[i] = (centres + (float)column) * (JULIA_VIEW_X / size->width) - JULIA_VIEW_X / 2;
            y[i] =
                _mm256_set1_ps((row + i + 0.5f) * (JULIA_VIEW_Y / size->height) - JULIA_VIEW_Y / 2);
        }
        iterate(x, y, counts);
        for (int i = 0; i < VECTORS; i++)
            _mm256_storeu_ps(output + i * size->width + column, _mm256_cvtepi32_ps(counts[i]));
    }
}

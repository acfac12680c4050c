/* The worker for plain CPU code: scalar C, and the limits. Its option is the number of rows. */
#include <cblas.h>
#include <fftw3.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "gpu/engine/pool.h"
#include "host/util/error.h"
#include "host/util/number.h"
#include "tests/bench/cpu.h"

enum {
    ALIGNMENT = 4096,
    ROWS_AT_A_TIME = 4,
};

static struct dpvm_pool *pool;
static unsigned rows;
static atomic_uint next_row;
static fftwf_plan plan;

static void matmul_openblas(const struct job *job)
{
    int size = *(const uint32_t *)job->push;

    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, size, size, 1, job->buffers[0],
                size, job->buffers[1], size, 0, job->buffers[2], size);
}

static void fft_fftw(const struct job *job, unsigned row)
{
    fftwf_execute_dft(plan, (fftwf_complex *)job->buffers[0] + row * FFT_POINTS,
                      (fftwf_complex *)job->buffers[2] + row * FFT_POINTS);
}

static const struct function {
    const char *name;
    void (*row)(const struct job *job, unsigned row);
    void (*whole)(const struct job *job);
} FUNCTIONS[] = {
    {"julia_scalar", julia_scalar, NULL},
    {"julia_avx2", julia_avx2, NULL},
    {"qjulia_scalar", qjulia_scalar, NULL},
    {"gpuray_scalar", gpuray_scalar, NULL},
    {"matmul_scalar", matmul_scalar, NULL},
    {"matmul_openblas", NULL, matmul_openblas},
    {"fft_scalar", fft_scalar, NULL},
    {"fft_fftw", fft_fftw, NULL},
    {NULL, NULL, NULL},
};

static const struct function *function = FUNCTIONS;

/* Planning overwrites the buffers, so it comes before they are filled. */
static const char *prepare(const struct job *job)
{
    if (function->whole == matmul_openblas) {
        openblas_set_num_threads(job->threads);
        return openblas_get_config();
    }
    if (function->row == fft_fftw) {
        plan = fftwf_plan_dft_1d(FFT_POINTS, job->buffers[0], job->buffers[2], FFTW_FORWARD,
                                 FFTW_PATIENT);
        return fftwf_version;
    }
    return "C compiler " __VERSION__;
}

const char *contender_open(struct job *job)
{
    while (function->name && strcmp(function->name, job->kernel) != 0)
        function++;
    if (!function->name)
        fail("there is no function %s", job->kernel);

    rows = number_argument("the number of rows", job->options, 1, INT32_MAX);
    pool = dpvm_pool_create(job->threads - 1);
    if (!pool)
        fail("cannot start %u threads: %m", job->threads);

    for (unsigned i = 0; i < job->buffer_count; i++)
        if (posix_memalign(&job->buffers[i], ALIGNMENT, job->buffer_bytes[i]) != 0)
            fail("out of memory");
    return prepare(job);
}

void contender_load(const struct job *job)
{
    (void)job;
}

static void take_rows(void *job)
{
    for (unsigned first; (first = atomic_fetch_add(&next_row, ROWS_AT_A_TIME)) < rows;)
        for (unsigned row = first; row < first + ROWS_AT_A_TIME && row < rows; row++)
            function->row(job, row);
}

/* There are no groups here: every launch does all of the work. */
void contender_launch(const struct job *job, const uint32_t groups[3])
{
    (void)groups;
    next_row = 0;
    if (function->whole)
        function->whole(job);
    else
        dpvm_pool_run(pool, take_rows, (void *)job);
}

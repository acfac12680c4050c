/* The thread pool: a list of open jobs, which idle helpers join. */
#include "gpu/engine/pool.h"

#include <errno.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

struct job {
    void (*work)(void *argument);
    void *argument;
    unsigned helpers; /* how many are inside work() */
    struct job *next;
};

struct dpvm_pool {
    pthread_mutex_t lock;
    pthread_cond_t job_opened;
    pthread_cond_t helper_left;
    struct job *open_jobs;
    bool closing;
    unsigned helpers;
    pthread_t threads[];
};

/* Once any thread has returned from a job's work, none is left for a newcomer. */
static void close_job(struct dpvm_pool *pool, const struct job *job)
{
    for (struct job **link = &pool->open_jobs; *link; link = &(*link)->next) {
        if (*link == job) {
            *link = job->next;
            return;
        }
    }
}

static void *help(void *argument)
{
    struct dpvm_pool *pool = argument;

    pthread_mutex_lock(&pool->lock);
    while (!pool->closing) {
        struct job *job = pool->open_jobs;
        if (!job) {
            pthread_cond_wait(&pool->job_opened, &pool->lock);
            continue;
        }

        job->helpers++;
        pthread_mutex_unlock(&pool->lock);
        job->work(job->argument);
        pthread_mutex_lock(&pool->lock);

        close_job(pool, job);
        if (--job->helpers == 0)
            pthread_cond_broadcast(&pool->helper_left);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

void dpvm_pool_run(struct dpvm_pool *pool, void (*work)(void *argument), void *argument)
{
    pthread_mutex_lock(&pool->lock);
    struct job job = {.work = work, .argument = argument, .next = pool->open_jobs};
    pool->open_jobs = &job;
    pthread_mutex_unlock(&pool->lock);
    pthread_cond_broadcast(&pool->job_opened);

    work(argument);

    pthread_mutex_lock(&pool->lock);
    close_job(pool, &job);
    while (job.helpers > 0)
        pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

struct dpvm_pool *dpvm_pool_create(unsigned helpers)
{
    struct dpvm_pool *pool = calloc(1, sizeof *pool + helpers * sizeof *pool->threads);
    if (!pool)
        return NULL;

    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->job_opened, NULL);
    pthread_cond_init(&pool->helper_left, NULL);

    for (; pool->helpers < helpers; pool->helpers++) {
        int error = pthread_create(&pool->threads[pool->helpers], NULL, help, pool);
        if (error) {
            dpvm_pool_destroy(pool);
            errno = error;
            return NULL;
        }
    }
    return pool;
}

void dpvm_pool_destroy(struct dpvm_pool *pool)
{
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->job_opened);
    pthread_mutex_unlock(&pool->lock);

    for (unsigned i = 0; i < pool->helpers; i++)
        pthread_join(pool->threads[i], NULL);
    free(pool);
}

/* Threads that help with launches, and sleep when there are none. */
#pragma once

struct dpvm_pool;

/* Returns NULL, with errno set, if the threads cannot be started. */
struct dpvm_pool *dpvm_pool_create(unsigned helpers);
void dpvm_pool_destroy(struct dpvm_pool *pool);

/*
 * Calls work(argument) on this thread and on each helper that falls idle meanwhile, and waits for
 * them. The caller always works too, so a launch that never ends cannot starve another.
 */
void dpvm_pool_run(struct dpvm_pool *pool, void (*work)(void *argument), void *argument);

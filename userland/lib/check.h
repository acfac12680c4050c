/* For the programs in userland/tests/. A failed check ends the program with status 1. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define STATUS_SKIPPED 77

#define CHECK(condition) ((condition) ? (void)0 : check_failed(__FILE__, __LINE__, #condition))

/* The call must return -1 and set errno so. */
#define CHECK_FAILS(call, error) CHECK((long)(call) == -1 && errno == (error))

_Noreturn void check_failed(const char *file, int line, const char *condition);

/* Runs the function in a child, which exits with 0 if it returns. */
pid_t child_start(void (*function)(void));

/* These return the child's status as a shell gives it: 128 + N if signal N ended it. */
int child_wait(pid_t child);
int child_run(void (*function)(void));

/* In bytes. */
size_t free_memory(void);

/* Messages for the user, and allocation that ends the command when it fails. */
#pragma once

#include <stddef.h>

#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))

/* The exit status for a bad command line. Any other failure gives 1. */
enum {
    EXIT_USAGE = 2
};

/* Prints "gaston COMMAND: message" on standard error. %m stands for the text of errno. */
PRINTF_LIKE void say(const char *message, ...);

/* The same, and exits with status 1. */
PRINTF_LIKE _Noreturn void fail(const char *message, ...);

/* The same, but points to --help and exits with EXIT_USAGE. */
PRINTF_LIKE _Noreturn void fail_usage(const char *message, ...);

/* For when getopt has already said what was wrong. */
_Noreturn void suggest_help(void);

/* Zeroed memory, and a formatted string. The caller frees them. */
__attribute__((returns_nonnull)) void *allocate(size_t bytes);
__attribute__((returns_nonnull)) PRINTF_LIKE char *format(const char *text, ...);

/* Messages for the user, and allocation that ends the command when it fails. */
#include "host/util/error.h"

#include <err.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void say(const char *message, ...)
{
    va_list arguments;

    va_start(arguments, message);
    flockfile(stderr);
    vwarnx(message, arguments);
    funlockfile(stderr);
    va_end(arguments);
}

void fail(const char *message, ...)
{
    va_list arguments;

    va_start(arguments, message);
    vwarnx(message, arguments);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void fail_usage(const char *message, ...)
{
    va_list arguments;

    va_start(arguments, message);
    vwarnx(message, arguments);
    va_end(arguments);
    suggest_help();
}

void suggest_help(void)
{
    fprintf(stderr, "Try `%s --help`.\n", program_invocation_short_name);
    exit(EXIT_USAGE);
}

void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes ? bytes : 1);

    if (!memory)
        fail("out of memory (%zu more bytes were needed)", bytes);
    return memory;
}

char *format(const char *text, ...)
{
    va_list arguments;
    char *result;

    va_start(arguments, text);
    int length = vasprintf(&result, text, arguments);
    va_end(arguments);

    if (length < 0)
        fail("out of memory");
    return result;
}

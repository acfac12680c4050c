/*
 * The part of <stdio.h> that the kernel has: %d %i %u %x %X %p %c %s, with the flags - 0 # +,
 * a width, a precision for strings, and the sizes h, l, ll and z.
 */
#pragma once

#include <stdarg.h>
#include <stddef.h>

int snprintf(char *buffer, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

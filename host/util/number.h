/* Numbers as users type them. Nothing may come before or after the number. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Decimal, or hexadecimal after 0x. */
bool parse_number(const char *text, uint64_t *value);

/* These end the command with a usage error that names `what`, such as "--threads". */
uint64_t number_argument(const char *what, const char *text, uint64_t least, uint64_t most);

/* A number of bytes, with K, M or G (or KB, KiB...; any case). A bare number counts `unit`s. */
uint64_t size_argument(const char *what, const char *text, uint64_t unit);

/* A positive number, which may have a fraction. */
double seconds_argument(const char *what, const char *text);

/* The index of `text` in a list that ends with NULL. Case does not matter. */
unsigned choice_argument(const char *what, const char *text, const char *const *choices);

/* Numbers as users type them. */
#include "host/util/number.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "host/util/error.h"

#define MOST_SECONDS 1e6

/* Returns what follows the number, or NULL if there is none. A leading 0 does not mean octal. */
static const char *read_number(const char *text, uint64_t *value)
{
    char *rest;

    if (!isdigit((unsigned char)text[0]))
        return NULL;

    errno = 0;
    *value = strtoull(text, &rest, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno ? NULL : rest;
}

bool parse_number(const char *text, uint64_t *value)
{
    const char *rest = read_number(text, value);

    return rest && !*rest;
}

uint64_t number_argument(const char *what, const char *text, uint64_t least, uint64_t most)
{
    uint64_t value;

    if (!parse_number(text, &value) || value < least || value > most)
        fail_usage("%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'", what,
                   least, most, text);
    return value;
}

/* How many bytes a suffix such as "MiB" stands for, or 0. */
static uint64_t suffix_bytes(const char *suffix)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = strchr(prefixes, toupper((unsigned char)suffix[0]));
    const char *rest = suffix + 1;

    if (!prefix || (*rest && strcasecmp(rest, "B") != 0 && strcasecmp(rest, "iB") != 0))
        return 0;
    return UINT64_C(1) << (10 * (prefix - prefixes + 1));
}

uint64_t size_argument(const char *what, const char *text, uint64_t unit)
{
    uint64_t count;
    uint64_t bytes;
    const char *suffix = read_number(text, &count);

    if (suffix && *suffix)
        unit = suffix_bytes(suffix);
    if (!suffix || !unit || __builtin_mul_overflow(count, unit, &bytes))
        fail_usage("%s must be a size such as 512M or 2G, not '%s'", what, text);
    return bytes;
}

double seconds_argument(const char *what, const char *text)
{
    char *rest;
    double seconds = strtod(text, &rest);

    if (*rest || !(seconds > 0 && seconds <= MOST_SECONDS))
        fail_usage("%s must be a number of seconds above 0 and up to %.0f, not '%s'", what,
                   MOST_SECONDS, text);
    return seconds;
}

unsigned choice_argument(const char *what, const char *text, const char *const *choices)
{
    for (unsigned i = 0; choices[i]; i++)
        if (strcasecmp(text, choices[i]) == 0)
            return i;

    char *list = format("%s", choices[0]);
    for (unsigned i = 1; choices[i]; i++) {
        char *longer = format("%s%s%s", list, choices[i + 1] ? ", " : " or ", choices[i]);

        free(list);
        list = longer;
    }
    fail_usage("%s must be %s, not '%s'", what, list, text);
}

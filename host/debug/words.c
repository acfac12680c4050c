/* Taking a command apart, and saying what is wrong with it. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "host/debug/internal.h"
#include "host/util/number.h"

bool complain(const char *message, ...)
{
    va_list arguments;

    fflush(stdout);
    fputs("error: ", stderr);
    va_start(arguments, message);
    vfprintf(stderr, message, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    return false;
}

/* Blanks inside brackets or after a comma are dropped, so y[i + 4] and 3, 4 are one word each. */
char *next_word(char **text)
{
    char *word = *text + strspn(*text, BLANKS);
    char *from = word;
    char *to = word;

    for (bool in_brackets = false; *from; from++) {
        if (!strchr(BLANKS, *from))
            *to++ = *from;
        else if (!in_brackets && to[-1] != ',')
            break;
        in_brackets = *from == '[' || (in_brackets && *from != ']');
    }

    *text = from + (*from != '\0');
    *to = '\0';
    return word;
}

bool expect_end(char *text)
{
    const char *word = next_word(&text);

    return !*word || complain("unexpected '%s'; `help COMMAND` shows what a command takes", word);
}

bool read_number(const char *word, const char *what, uint64_t most, uint64_t *number)
{
    if (parse_number(word, number) && *number <= most)
        return true;
    return complain("%s is a number from 0 to %" PRIu64 ", not '%s'", what, most, word);
}

bool read_count(char *text, uint64_t *count)
{
    const char *word = next_word(&text);

    *count = 1;
    if (*word && (!parse_number(word, count) || *count == 0))
        return complain("a count is a number from 1 up, not '%s'", word);
    return expect_end(text);
}

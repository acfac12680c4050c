/* Expands a word as it was typed into the arguments that a program gets. */
#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "userland/sh/shell.h"

#define PATTERN_CHARACTERS "*?["

/* A word is built twice: as plain text, and as a pattern in which what was quoted is escaped. */
struct expansion {
    FILE *text;
    FILE *pattern;
    bool is_pattern;
    bool was_quoted;
};

static void add_literal(struct expansion *word, char character)
{
    fputc(character, word->text);
    if (strchr(PATTERN_CHARACTERS "\\", character))
        fputc('\\', word->pattern);
    fputc(character, word->pattern);
}

size_t variable_name_length(const char *text)
{
    size_t length = 0;

    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return isdigit((unsigned char)text[0]) ? 0 : length;
}

/* Returns NULL if it is not set. */
static const char *value_of(const char *name)
{
    static char number[16];

    if (strchr("?!$", name[0])) {
        snprintf(number, sizeof number, "%d",
                 name[0] == '?'   ? last_status
                 : name[0] == '!' ? last_background
                                  : getpid());
        return number;
    }
    if (!isdigit((unsigned char)name[0]))
        return getenv(name);

    char **argument = script_arguments;
    for (int i = name[0] - '0'; i > 0 && *argument; i--)
        argument++;
    return *argument;
}

/* `text` follows a dollar sign. Returns how much of it named the variable. */
static size_t add_variable(struct expansion *word, const char *text)
{
    size_t braces = *text == '{';
    const char *start = text + braces;
    size_t length =
        *start != '\0' && strchr("?!$0123456789", *start) ? 1 : variable_name_length(start);

    if (length == 0 || (braces && start[length] != '}')) {
        add_literal(word, '$');
        return 0;
    }

    char *name = checked(strndup(start, length));
    for (const char *value = value_of(name); value && *value != '\0'; value++)
        add_literal(word, *value);
    free(name);
    return length + 2 * braces;
}

static void expand(struct expansion *word, const char *text)
{
    char quote = 0;

    for (; *text != '\0'; text++) {
        bool escapes = *text == '\\' && text[1] != '\0' &&
                       (!quote || (quote == '"' && strchr("\"\\$`", text[1])));

        if (*text == quote) {
            quote = 0;
        } else if (!quote && strchr("'\"", *text)) {
            quote = *text;
            word->was_quoted = true;
        } else if (escapes) {
            if (*++text != '\n')
                add_literal(word, *text);
        } else if (*text == '$' && quote != '\'') {
            text += add_variable(word, text + 1);
        } else if (!quote && strchr(PATTERN_CHARACTERS, *text)) {
            fputc(*text, word->text);
            fputc(*text, word->pattern);
            word->is_pattern = true;
        } else {
            add_literal(word, *text);
        }
    }
}

static void append(struct words *words, const char *text)
{
    words->list = checked(reallocarray(words->list, words->count + 2, sizeof *words->list));
    words->list[words->count++] = checked(strdup(text));
    words->list[words->count] = NULL;
}

void words_expand(struct words *words, const char *text, bool match_files)
{
    char *plain;
    char *pattern;
    size_t plain_length;
    size_t pattern_length;
    glob_t matches;
    struct expansion word = {
        .text = checked(open_memstream(&plain, &plain_length)),
        .pattern = checked(open_memstream(&pattern, &pattern_length)),
    };

    expand(&word, text);
    fclose(word.text);
    fclose(word.pattern);

    if (match_files && word.is_pattern && glob(pattern, 0, NULL, &matches) == 0) {
        for (size_t i = 0; i < matches.gl_pathc; i++)
            append(words, matches.gl_pathv[i]);
        globfree(&matches);
    } else if (plain_length > 0 || word.was_quoted || !match_files) {
        append(words, plain);
    }
    free(plain);
    free(pattern);
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->list[i]);
    free(words->list);
}

/* Cuts text into words and operators, and checks its syntax before any of it runs. */
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "userland/sh/shell.h"

#define BLANKS " \t\r"
#define WORD_ENDS BLANKS "\n;&|<>"

/* Longer ones first. */
static const struct {
    const char *text;
    enum token_kind kind;
} operators[] = {
    {"&&", TOKEN_AND},      {"||", TOKEN_OR},        {">>", TOKEN_REDIRECT}, {">&", TOKEN_REDIRECT},
    {">", TOKEN_REDIRECT},  {"<", TOKEN_REDIRECT},   {"|", TOKEN_PIPE},      {";", TOKEN_SEQUENCE},
    {"\n", TOKEN_SEQUENCE}, {"&", TOKEN_BACKGROUND},
};

/* Skips blanks, a comment, and line ends that a backslash cancels. */
static const char *skip_space(const char *text)
{
    for (;;) {
        text += strspn(text, BLANKS);
        if (*text == '#')
            return text + strcspn(text, "\n");
        if (*text != '\\' || text[1 + strspn(text + 1, "\r")] != '\n')
            return text;
        text = strchr(text, '\n') + 1;
    }
}

static size_t operator_length(const char *text, enum token_kind *kind)
{
    /* As in 2>errors. */
    size_t digits = isdigit((unsigned char)text[0]) && (text[1] == '>' || text[1] == '<');

    for (size_t i = 0; i < sizeof operators / sizeof *operators; i++) {
        size_t length = strlen(operators[i].text);

        if (strncmp(text + digits, operators[i].text, length) == 0) {
            *kind = operators[i].kind;
            return digits + length;
        }
    }
    return 0;
}

/* Returns 0, with *problem set, if the word is malformed. */
static size_t word_length(const char *text, const char **problem)
{
    char quote = 0;
    size_t i = 0;

    for (; text[i] != '\0' && (quote || !strchr(WORD_ENDS, text[i])); i++) {
        bool substitutes = text[i] == '`' || (text[i] == '$' && text[i + 1] == '(');

        if (text[i] == quote) {
            quote = 0;
        } else if (quote == '\'') {
            continue;
        } else if (text[i] == '\\' && text[i + 1] != '\0') {
            i++;
        } else if (substitutes || (!quote && strchr("()", text[i]))) {
            *problem =
                "this shell has no ( ), $( ) or ` `; put them in single quotes to use them as text";
            return 0;
        } else if (!quote && strchr("'\"", text[i])) {
            quote = text[i];
        }
    }

    if (quote)
        *problem = "a quotation mark is not closed";
    return quote ? 0 : i;
}

/* Taking these for commands would run the body of an `if` whatever its condition. */
static bool is_keyword(const char *text, size_t length)
{
    static const char *const keywords[] = {"if", "for", "while", "until", "case", "{"};

    for (size_t i = 0; i < sizeof keywords / sizeof *keywords; i++) {
        if (strlen(keywords[i]) == length && strncmp(text, keywords[i], length) == 0)
            return true;
    }
    return false;
}

/* Returns what is wrong with one token following another, or NULL. */
static const char *check_order(enum token_kind previous, enum token_kind kind)
{
    if (kind == TOKEN_WORD || previous == TOKEN_WORD)
        return NULL;
    if (previous == TOKEN_REDIRECT)
        return "a redirection needs a file name";
    if (kind == TOKEN_REDIRECT || (kind == TOKEN_END && previous >= TOKEN_SEQUENCE))
        return NULL;
    return "a command is missing beside ; & | && or ||";
}

static void report(const char *text, const char *place, const char *problem)
{
    int line = 1;

    for (const char *at = text; at < place; at++)
        line += *at == '\n';

    if (strchr(text, '\n'))
        warnx("line %d: syntax error: %s", line, problem);
    else
        warnx("syntax error: %s", problem);
}

struct token *tokens_read(const char *text)
{
    struct token *tokens = checked(calloc(strlen(text) + 1, sizeof *tokens));
    enum token_kind previous = TOKEN_SEQUENCE;
    size_t count = 0;

    for (const char *at = skip_space(text); previous != TOKEN_END; at = skip_space(at)) {
        enum token_kind kind = *at == '\0' ? TOKEN_END : TOKEN_WORD;
        const char *problem = NULL;

        /* A line end means nothing where a command has yet to begin. */
        if (*at == '\n' && previous > TOKEN_REDIRECT) {
            at++;
            continue;
        }

        size_t length = kind == TOKEN_END ? 0 : operator_length(at, &kind);
        if (kind == TOKEN_WORD)
            length = word_length(at, &problem);
        if (previous > TOKEN_REDIRECT && is_keyword(at, length))
            problem = "this shell has no if, loops or blocks; try && and ||, or repeat";
        if (!problem)
            problem = check_order(previous, kind);
        if (problem) {
            report(text, at, problem);
            tokens_free(tokens);
            return NULL;
        }

        tokens[count++] =
            (struct token){kind, kind == TOKEN_END ? NULL : checked(strndup(at, length))};
        previous = kind;
        at += length;
    }
    return tokens;
}

void tokens_free(struct token *tokens)
{
    for (struct token *token = tokens; token->text; token++)
        free(token->text);
    free(tokens);
}

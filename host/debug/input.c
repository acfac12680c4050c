/* Where commands come from: first the script, then a terminal or a pipe. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "host/debug/internal.h"
#include "host/util/error.h"
#include "host/util/signals.h"

#include <editline/readline.h>

#define PROMPT "(dpvm) "

/* The line editor's callbacks take no argument of ours. */
static int signal_descriptor;
static bool cancelled;

/* Ctrl-C drops the line. Any other signal ends the input, and is left for our caller to find. */
static int next_byte(FILE *file)
{
    struct pollfd sources[] = {{fileno(file), POLLIN, 0}, {signal_descriptor, POLLIN, 0}};
    unsigned char byte;

    while (poll(sources, 2, -1) < 0)
        continue;

    int number = signals_take(signal_descriptor);
    if (number == SIGINT && isatty(fileno(file))) {
        cancelled = true;
        return '\n';
    }
    if (number != 0) {
        raise(number);
        return EOF;
    }
    return read(fileno(file), &byte, 1) == 1 ? byte : EOF;
}

static char *next_completion(const char *start, int earlier_calls)
{
    static unsigned index;

    index = earlier_calls ? index : 0;
    for (const char *name; (name = command_name(index));) {
        index++;
        if (strncmp(name, start, strlen(start)) == 0)
            return format("%s", name);
    }
    return NULL;
}

void input_open(int signals)
{
    signal_descriptor = signals;
    rl_readline_name = "gaston";
    rl_catch_signals = 0;
    rl_getc_function = next_byte;
    rl_completion_entry_function = next_completion;
}

static char *read_typed_line(void)
{
    char *line;

    do {
        cancelled = false;
        line = readline(PROMPT);
        if (cancelled)
            free(line);
    } while (cancelled);

    if (!line)
        putchar('\n');
    else if (*line)
        add_history(line);
    return line;
}

static char *read_piped_line(void)
{
    char *line = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&line, &length);
    int byte;

    if (!stream)
        fail("cannot read a command: %m");
    while ((byte = next_byte(stdin)) != EOF && byte != '\n')
        fputc(byte, stream);
    fclose(stream);

    if (byte == EOF && length == 0) {
        free(line);
        return NULL;
    }
    return line;
}

static char *read_script_line(struct debugger *debugger)
{
    const char *line = (const char *)debugger->options.script.items + debugger->script_position;
    const char *end = rawmemchr(line, '\n');

    debugger->script_position += end - line + 1;
    return format("%.*s", (int)(end - line), line);
}

/* A command that nobody typed is shown as if somebody had, so the output reads as a transcript. */
static char *echo(char *line)
{
    const char *command = line ? line + strspn(line, BLANKS) : "";

    if (*command && *command != '#')
        printf(PROMPT "%.*s\n", (int)strcspn(command, "\r"), command);
    return line;
}

char *input_next(struct debugger *debugger)
{
    fflush(stdout);
    debugger->typed = false;

    if (debugger->script_position < debugger->options.script.count)
        return echo(read_script_line(debugger));
    if (!debugger->options.reads_input)
        return NULL;

    debugger->typed = isatty(STDIN_FILENO);
    return debugger->typed ? read_typed_line() : echo(read_piped_line());
}

/* The guest's console. The guest edits lines and echoes keys, so the terminal must do neither. */
#include "host/run/console.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "host/util/clock.h"
#include "host/util/error.h"

#define DOUBLE_PRESS_SECONDS 0.5

static struct termios users_terminal;
static struct termios raw_terminal;
static bool terminal_is_raw;

void console_restore_terminal(void)
{
    if (terminal_is_raw)
        tcsetattr(STDIN_FILENO, TCSANOW, &users_terminal);
    terminal_is_raw = false;
}

void console_take_input(struct console *console, bool for_one_command)
{
    console->for_one_command = for_one_command;
    console->is_terminal = tcgetattr(STDIN_FILENO, &users_terminal) == 0;

    /* A job in the background would be stopped for touching the terminal. */
    console->reading = !console->is_terminal || tcgetpgrp(STDIN_FILENO) == getpgrp();
    if (!console->is_terminal || !console->reading)
        return;

    /* Output is still processed, for the sake of our own messages. */
    raw_terminal = users_terminal;
    cfmakeraw(&raw_terminal);
    raw_terminal.c_oflag = users_terminal.c_oflag;
    terminal_is_raw = tcsetattr(STDIN_FILENO, TCSANOW, &raw_terminal) == 0;
    atexit(console_restore_terminal);

    if (!for_one_command)
        say("this terminal is the guest's console; Ctrl-] quits");
}

void console_lend_terminal(struct console *console)
{
    if (console->within_line)
        putchar('\n');
    console->within_line = false;

    if (terminal_is_raw)
        tcsetattr(STDIN_FILENO, TCSANOW, &users_terminal);
}

void console_reclaim_terminal(void)
{
    if (terminal_is_raw)
        tcsetattr(STDIN_FILENO, TCSANOW, &raw_terminal);
}

bool console_holds_interrupt(const struct console *console)
{
    return console->is_terminal && memchr(console->pending, CTRL('c'), console->pending_bytes);
}

/* A serial line ends in CR LF, and a line of a file in LF alone. */
static void put_output(struct console *console, char byte)
{
    if (console->held_return && byte != '\n')
        putchar('\r');
    console->held_return = byte == '\r' && !console->is_terminal;
    if (!console->held_return)
        putchar(byte);
    console->within_line = byte != '\n';
}

void console_release_held(struct console *console)
{
    for (size_t i = 0; i < console->held_bytes; i++)
        put_output(console, console->held[i]);
    console->held_bytes = 0;
    console->first_words = NULL;
    fflush(stdout);
}

static void hold_output(struct console *console, char byte)
{
    size_t length = strlen(console->first_words);

    console->held[console->held_bytes++] = byte;
    bool arrived = memmem(console->held, console->held_bytes, console->first_words, length);
    if (arrived) {
        memcpy(console->held, console->first_words, length);
        console->held_bytes = length;
    }
    if (arrived || console->held_bytes == sizeof console->held)
        console_release_held(console);
}

bool console_copy_output(struct console *console)
{
    char bytes[4096];
    ssize_t count;

    do {
        count = recv(console->socket, bytes, sizeof bytes, MSG_DONTWAIT);
        for (ssize_t i = 0; i < count; i++) {
            if (console->first_words)
                hold_output(console, bytes[i]);
            else
                put_output(console, bytes[i]);
        }
        console->seen_output |= count > 0;
    } while (count == sizeof bytes);
    return fflush(stdout) == 0;
}

/* Ctrl-C ends the run until the user starts to work in the shell. Then it takes two in a row. */
static enum console_request interpret_key(struct console *console, char key)
{
    if (key == CTRL(']'))
        return CONSOLE_QUIT;
    if ((key == '\r' || key == '\n') && !console->for_one_command)
        console->in_shell = true;
    if (key != CTRL('c')) {
        console->interrupted_at = 0;
        return CONSOLE_GO_ON;
    }

    bool again = seconds_now() - console->interrupted_at < DOUBLE_PRESS_SECONDS;
    console->interrupted_at = seconds_now();
    return again || !console->in_shell ? CONSOLE_INTERRUPT : CONSOLE_GO_ON;
}

enum console_request console_read_input(struct console *console)
{
    ssize_t count = read(STDIN_FILENO, console->pending, sizeof console->pending);

    if (count <= 0) {
        /* The end of a pipe is a Ctrl-D. With no input at all, that would be a stray key press. */
        console->reading = false;
        console->pending_bytes = 0;
        if (console->seen_input && console->last_input != '\n')
            console->pending[console->pending_bytes++] = CTRL('d');
        if (console->seen_input)
            console->pending[console->pending_bytes++] = CTRL('d');
        return CONSOLE_GO_ON;
    }

    console->seen_input = true;
    console->last_input = console->pending[count - 1];
    console->pending_bytes = count;
    for (ssize_t i = 0; i < count && console->is_terminal; i++) {
        enum console_request request = interpret_key(console, console->pending[i]);

        if (request != CONSOLE_GO_ON)
            return request;
    }
    return CONSOLE_GO_ON;
}

void console_send_input(struct console *console)
{
    ssize_t sent = send(console->socket, console->pending, console->pending_bytes,
                        MSG_DONTWAIT | MSG_NOSIGNAL);

    if (sent > 0) {
        console->pending_bytes -= sent;
        memmove(console->pending, console->pending + sent, console->pending_bytes);
    }
}

/* The guest's first serial port, joined to our standard input and output. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct console {
    int socket;

    bool held_return; /* output: a carriage return that may turn out to be half of a line end */
    bool seen_output;
    bool within_line;

    /* If set, output is held back until this text comes, and then dropped. */
    const char *first_words;
    char held[1 << 14];
    size_t held_bytes;

    bool reading;     /* input: standard input has more to give */
    bool is_terminal; /* a person is typing */
    bool in_shell;    /* they have entered a line, so Ctrl-C is now meant for the guest */
    bool for_one_command;
    bool seen_input;
    char last_input;
    double interrupted_at;
    char pending[4096]; /* read, but not yet taken by QEMU */
    size_t pending_bytes;
};

enum console_request {
    CONSOLE_GO_ON,
    CONSOLE_QUIT,      /* Ctrl-] */
    CONSOLE_INTERRUPT, /* Ctrl-C, meant for us */
};

/* Starts to take input. A terminal is put in raw mode until the program ends. */
void console_take_input(struct console *console, bool for_one_command);
void console_restore_terminal(void);

/* Gives the terminal to a prompt of ours, at the start of a line, and takes it back. */
void console_lend_terminal(struct console *console);
void console_reclaim_terminal(void);

/* Whether the keys that were just read include Ctrl-C. */
bool console_holds_interrupt(const struct console *console);

/* Copies all that the guest has written so far. False if standard output cannot take it. */
bool console_copy_output(struct console *console);

/* If the first words never came, what was held back may say why. */
void console_release_held(struct console *console);

/* For when standard input is readable, and when the socket is writable. */
enum console_request console_read_input(struct console *console);
void console_send_input(struct console *console);

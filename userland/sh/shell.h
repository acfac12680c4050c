/* The parts of the shell: a line is read, cut into tokens, and run, its words expanded last. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define STATUS_MISUSE 2
#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127

/* main.c */
extern bool interactive;
extern int last_status;
extern char **script_arguments; /* $0, $1 and so on */
void *checked(void *allocation);

/* tokens.c. Kinds are in order of how loosely they bind. */
enum token_kind {
    TOKEN_WORD,
    TOKEN_REDIRECT,
    TOKEN_PIPE,
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_SEQUENCE,
    TOKEN_BACKGROUND,
    TOKEN_END,
};

struct token {
    enum token_kind kind;
    char *text; /* as typed, quotes and all */
};

/* Returns tokens that are known to be good syntax, or NULL after saying what is wrong. */
struct token *tokens_read(const char *text);
void tokens_free(struct token *tokens);

/* words.c */
struct words {
    char **list; /* ends with NULL */
    size_t count;
};

/* Removes quotes and replaces variables, and patterns too if `match_files`. */
void words_expand(struct words *words, const char *text, bool match_files);
void words_free(struct words *words);
size_t variable_name_length(const char *text);

/* run.c */
void run_text(const char *text);

/* jobs.c */
extern pid_t last_background;
void jobs_init(void);

/* Forks into the job's process group. A group of 0 starts a job, and is set. */
pid_t job_fork(pid_t *group, bool background);

/* Waits for a foreground job, whose last process gives the status. */
int job_wait(const pid_t *processes, size_t count);

void job_add(pid_t group, pid_t last, const char *name);
void jobs_collect(void);
int builtin_jobs(char **arguments);
int builtin_wait(char **arguments);

/* builtins.c */
typedef int builtin(char **arguments);
builtin *builtin_find(const char *name);

/* editor.c. Returns a line, good until the next call, or NULL at the end of input. */
const char *editor_read_line(const char *prompt);
int builtin_history(char **arguments);

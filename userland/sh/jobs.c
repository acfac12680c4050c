/* Jobs. Each is a process group, so that Ctrl-C reaches the one in the foreground and no other. */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "userland/lib/tool.h"
#include "userland/sh/shell.h"

#define MAX_JOBS 64

struct job {
    pid_t group;
    pid_t last; /* 0 if the slot is free */
    bool finished;
    int wait_status;
    char name[32];
};

pid_t last_background;

static struct job jobs[MAX_JOBS];
static struct termios usual_settings;
static sigset_t held_signals;

void jobs_init(void)
{
    /* Blocked rather than ignored, so that a child loses none that is sent just after its fork. */
    sigemptyset(&held_signals);
    sigaddset(&held_signals, SIGINT);
    sigaddset(&held_signals, SIGTERM);
    sigprocmask(SIG_BLOCK, &held_signals, NULL);

    tcgetattr(STDIN_FILENO, &usual_settings);
}

static void give_terminal(pid_t group)
{
    if (interactive)
        tcsetpgrp(STDIN_FILENO, group);
}

/* The program may have been killed with the terminal in raw mode. */
static void take_terminal(void)
{
    if (interactive) {
        tcsetpgrp(STDIN_FILENO, getpgrp());
        tcsetattr(STDIN_FILENO, TCSANOW, &usual_settings);
        fcntl(STDIN_FILENO, F_SETFL, 0);
    }
}

pid_t job_fork(pid_t *group, bool background)
{
    fflush(stdout);
    pid_t child = fork();

    /* Both sides do this, because either may run first. */
    if (child >= 0 && (interactive || background)) {
        pid_t member = child > 0 ? child : getpid();

        *group = *group ? *group : member;
        setpgid(member, *group);
        if (!background)
            give_terminal(*group);
    }

    if (child == 0) {
        sigprocmask(SIG_UNBLOCK, &held_signals, NULL);
        if (background && !freopen("/dev/null", "r", stdin))
            err(1, "/dev/null");
        interactive = false;
        memset(jobs, 0, sizeof jobs);
    }
    return child;
}

/* Waits for any child. Returns its number, or nothing above 0 if there is none to be had. */
static pid_t collect(int options, int *wait_status)
{
    pid_t child = waitpid(-1, wait_status, options);

    for (struct job *job = jobs; child > 0 && job < jobs + MAX_JOBS; job++) {
        if (job->last == child) {
            job->finished = true;
            job->wait_status = *wait_status;
        }
    }
    return child;
}

static void report_signal(int wait_status)
{
    int signal = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;

    if (signal == SIGINT)
        fputc('\n', stderr);
    else if (signal != 0 && signal != SIGPIPE)
        warnx("%s", strsignal(signal));
}

int job_wait(const pid_t *processes, size_t count)
{
    int result = 0;
    int wait_status;

    for (size_t left = count; left > 0;) {
        pid_t child = collect(0, &wait_status);

        if (child < 0)
            break;
        for (size_t i = 0; i < count; i++)
            left -= processes[i] == child;
        if (child == processes[count - 1])
            result = wait_status;
    }

    take_terminal();
    report_signal(result);
    return exit_status(result);
}

void job_add(pid_t group, pid_t last, const char *name)
{
    struct job *slot = jobs;

    /* There are no more processes than slots, so if none is free, one has finished. */
    for (struct job *job = jobs; job < jobs + MAX_JOBS && slot->last != 0; job++) {
        if (job->last == 0 || job->finished)
            slot = job;
    }
    *slot = (struct job){.group = group, .last = last};
    snprintf(slot->name, sizeof slot->name, "%s", name);

    last_background = last;
    if (interactive)
        printf("[%d] started  %s\n", last, name);
}

/* Announces the background jobs that have finished. */
void jobs_collect(void)
{
    int wait_status;

    while (collect(WNOHANG, &wait_status) > 0)
        continue;

    for (struct job *job = jobs; job < jobs + MAX_JOBS; job++) {
        if (job->last != 0 && job->finished) {
            printf("[%d] ended with status %d  %s\n", job->last, exit_status(job->wait_status),
                   job->name);
            job->last = 0;
        }
    }
}

int builtin_jobs(char **arguments)
{
    (void)arguments;
    jobs_collect();
    for (const struct job *job = jobs; job < jobs + MAX_JOBS; job++) {
        if (job->last != 0)
            printf("[%d] running  %s\n", job->last, job->name);
    }
    return 0;
}

/* The job comes to the foreground, so that Ctrl-C can end the wait. */
static int wait_for(struct job *job)
{
    pid_t last = job->last;

    job->last = 0;
    if (job->finished)
        return exit_status(job->wait_status);
    give_terminal(job->group);
    return job_wait(&last, 1);
}

int builtin_wait(char **arguments)
{
    char number[16];

    for (struct job *job = jobs; job < jobs + MAX_JOBS; job++) {
        if (job->last == 0)
            continue;

        snprintf(number, sizeof number, "%d", job->last);
        if (arguments[1] && strcmp(arguments[1], number) == 0)
            return wait_for(job);
        if (!arguments[1] && wait_for(job) == 128 + SIGINT && interactive)
            return 128 + SIGINT;
    }

    if (arguments[1])
        warnx("wait: %s is not a background job", arguments[1]);
    return arguments[1] ? STATUS_NOT_FOUND : 0;
}

/*
 * The first process. It keeps a shell running, and collects processes whose parents have gone.
 *
 *     init                  the shell
 *     init --first LINE     a command line, and then the shell
 *     init --once LINE      a command line; the machine then stops, with its status
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "userland/lib/tool.h"

/* With no line, the shell is interactive. Returns its status. */
static int run_shell(const char *line)
{
    struct termios settings;
    int status = 0;

    tcgetattr(STDIN_FILENO, &settings);
    pid_t shell = fork();
    if (shell < 0) {
        warn("cannot start the shell");
        sleep(1);
        return 1;
    }
    if (shell == 0) {
        setpgid(0, 0);
        tcsetpgrp(STDIN_FILENO, getpid());
        execl("/bin/sh", "sh", line ? "-c" : NULL, line, NULL);
        warn("/bin/sh");
        sleep(1);
        _exit(127);
    }

    while (wait(&status) != shell)
        continue;
    tcsetattr(STDIN_FILENO, TCSANOW, &settings);
    return exit_status(status);
}

int main(int argc, char **argv)
{
    if (getpid() != 1)
        errx(1, "only the kernel starts this program");
    if (setenv("PATH", "/bin:.", 1) != 0 || setenv("HOME", "/home", 1) != 0 || chdir("/home") != 0)
        err(1, "/home");

    if (argc == 3) {
        int status = run_shell(argv[2]);

        if (strcmp(argv[1], "--once") == 0)
            return status;
    }
    for (;;)
        run_shell(NULL);
}

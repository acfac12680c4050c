/* What the test programs share. */
#include "userland/lib/check.h"

#include <err.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "userland/lib/tool.h"

void check_failed(const char *file, int line, const char *condition)
{
    errx(1, "%s:%d: failed: %s (errno: %s)", file, line, condition, strerror(errno));
}

pid_t child_start(void (*function)(void))
{
    fflush(stdout);
    pid_t child = fork();

    CHECK(child >= 0);
    if (child == 0) {
        function();
        _exit(0);
    }
    return child;
}

int child_wait(pid_t child)
{
    int status;

    CHECK(waitpid(child, &status, 0) == child);
    return exit_status(status);
}

int child_run(void (*function)(void))
{
    return child_wait(child_start(function));
}

size_t free_memory(void)
{
    struct sysinfo system;

    CHECK(sysinfo(&system) == 0);
    return system.freeram * system.mem_unit;
}

/* Signals as a descriptor. */
#include "host/util/signals.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "host/util/error.h"

int signals_open(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGALRM};
    sigset_t set;

    sigemptyset(&set);
    for (unsigned i = 0; i < sizeof numbers / sizeof *numbers; i++)
        sigaddset(&set, numbers[i]);

    /* Under nohup, a hang-up is to be ignored. */
    if (signal(SIGHUP, SIG_IGN) == SIG_IGN)
        sigdelset(&set, SIGHUP);
    sigprocmask(SIG_BLOCK, &set, NULL);
    if (sigismember(&set, SIGHUP))
        signal(SIGHUP, SIG_DFL);

    int signals = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
    if (signals < 0)
        fail("cannot watch for signals: %m");
    return signals;
}

int signals_take(int signals)
{
    struct signalfd_siginfo information;

    return read(signals, &information, sizeof information) > 0 ? (int)information.ssi_signo : 0;
}

void signals_die(int number)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, number);
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    raise(number);
    exit(EXIT_FAILURE);
}

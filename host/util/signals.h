/* The signals that ask a command to end, turned into something that poll() can wait for. */
#pragma once

/*
 * Blocks SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE and SIGALRM, and returns a descriptor that is
 * readable while one is pending. Call it before starting any thread.
 */
int signals_open(void);

/* Takes a pending signal, or returns 0. */
int signals_take(int signals);

/* Dies of it, so that a shell sees why and stops its script. */
_Noreturn void signals_die(int number);

/* Sleeping, with one thread of control: halt until an interrupt handler wakes the channel. */
#include "kernel/sleep.h"

#include "kernel/x86.h"

static const void *awaited;

int sleep_on(const void *channel, uint64_t deadline)
{
    awaited = channel;
    while (awaited) {
        if (clock_now() >= deadline)
            return -ETIMEDOUT;
        clock_interrupt_by(deadline);
        wait_for_interrupt();
    }
    return 0;
}

int sleep_uninterruptible(const void *channel, uint64_t deadline)
{
    return sleep_on(channel, deadline);
}

void sleep_for(uint64_t duration)
{
    sleep_uninterruptible(&duration, clock_now() + duration);
}

void wake_up(const void *channel)
{
    if (awaited == channel)
        awaited = NULL;
}

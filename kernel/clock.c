/*
 * The time-stamp counter tells the time, and the APIC timer interrupts. Neither has a known speed,
 * so both are measured against the PC's interval timer, the PIT, which has.
 */
#include "kernel/clock.h"

#include "kernel/interrupt.h"
#include "kernel/panic.h"
#include "kernel/x86.h"

#define PIT_HZ 1193182
#define PIT_COUNTER 0x42 /* channel 2 */
#define PIT_COMMAND 0x43
#define PIT_COUNT_DOWN_ONCE 0xb0
#define PIT_LATCH 0x80
#define PIT_CONTROL 0x61
#define PIT_GATE 0x01
#define PIT_EXPIRED 0x20

#define MEASURED_TICKS (PIT_HZ / 100)
#define MAX_TOLERANCE 100
#define MAX_POLLS 1000000
#define APIC_DIVIDE_BY_1 0xb
#define LONGEST_TIMER (100 * MILLISECOND)

/* The three counters at one moment. */
struct sample {
    uint16_t pit;
    uint32_t apic;
    uint64_t tsc;
    uint64_t blur; /* how many TSC ticks the reading took */
};

static uint64_t boot_tsc;
static uint64_t nanoseconds_per_tsc; /* with 32 bits of fraction */
static uint64_t apic_hz;
static uint64_t next_interrupt = FOREVER;

static struct sample take_sample(void)
{
    struct sample sample = {.tsc = read_tsc()};

    outb(PIT_COMMAND, PIT_LATCH);
    sample.apic = apic_read(APIC_TIMER_COUNT);
    sample.blur = read_tsc() - sample.tsc;
    sample.pit = inb(PIT_COUNTER);
    sample.pit |= inb(PIT_COUNTER) << 8;
    return sample;
}

/*
 * Fails if the machine was held up at a bad moment, as a virtual one on a busy host can be, and the
 * result could be out by more than `tolerance` thousandths.
 */
static bool measure_speeds(unsigned tolerance)
{
    outb(PIT_CONTROL, PIT_GATE);
    outb(PIT_COMMAND, PIT_COUNT_DOWN_ONCE);
    outb(PIT_COUNTER, 0xff);
    outb(PIT_COUNTER, 0xff);
    apic_write(APIC_TIMER_START, UINT32_MAX);

    take_sample(); /* the first is slow, and the PIT may not have loaded its count yet */
    struct sample first = take_sample();
    struct sample last = first;
    for (int i = 0; i < MAX_POLLS && (uint16_t)(first.pit - last.pit) < MEASURED_TICKS; i++)
        last = take_sample();

    uint64_t elapsed = (uint16_t)(first.pit - last.pit) * SECOND / PIT_HZ;
    uint64_t tsc_ticks = last.tsc - first.tsc;
    bool blurred = (first.blur + last.blur) * 1000 > tsc_ticks * tolerance;
    if (elapsed == 0 || blurred || (inb(PIT_CONTROL) & PIT_EXPIRED))
        return false;

    nanoseconds_per_tsc = (elapsed << 32) / tsc_ticks;
    apic_hz = (first.apic - last.apic) * SECOND / elapsed;
    return true;
}

static void timer_interrupt(void *unused)
{
    (void)unused;
    next_interrupt = FOREVER;
}

void clock_init(void)
{
    boot_tsc = read_tsc();
    apic_write(APIC_TIMER_DIVIDE, APIC_DIVIDE_BY_1);
    apic_write(APIC_TIMER, interrupt_allocate(timer_interrupt, NULL));

    for (unsigned tolerance = 1; tolerance <= MAX_TOLERANCE; tolerance++) {
        if (measure_speeds(tolerance))
            return;
    }
    panic("cannot measure the processor's clock: this machine has no working interval timer");
}

uint64_t clock_now(void)
{
    return (unsigned __int128)(read_tsc() - boot_tsc) * nanoseconds_per_tsc >> 32;
}

void clock_interrupt_by(uint64_t deadline)
{
    /* Setting the timer is slow in a virtual machine, and an early interrupt does no harm. */
    if (deadline >= next_interrupt)
        return;

    uint64_t now = clock_now();
    uint64_t delay = deadline > now ? MIN(deadline - now, LONGEST_TIMER) : 0;
    next_interrupt = now + delay;
    apic_write(APIC_TIMER_START, delay * apic_hz / SECOND + 1);
}

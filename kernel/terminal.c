/* What has been typed, on the keyboard or the serial port, and not yet read. */
#include "kernel/terminal.h"

#include "kernel/interrupt.h"
#include "kernel/keyboard.h"
#include "kernel/serial.h"
#include "kernel/sleep.h"

static char queue[4096];
static size_t received;
static size_t consumed;

void terminal_receive(char byte)
{
    if (received - consumed < sizeof queue)
        queue[received++ % sizeof queue] = byte == '\r' ? '\n' : byte;
    wake_up(queue);
}

static void serial_interrupt(void *unused)
{
    (void)unused;
    for (int byte; (byte = serial_get(COM1)) >= 0;)
        terminal_receive((char)byte);
}

void terminal_init(void)
{
    keyboard_init();
    interrupt_attach_legacy(COM1_LINE, serial_interrupt, NULL);
    serial_enable_interrupt(COM1);
}

int terminal_read_key(uint64_t deadline)
{
    while (consumed == received) {
        if (sleep_on(queue, deadline) != 0)
            return KEY_NONE;
    }

    uint8_t key = queue[consumed++ % sizeof queue];
    if (key == KEY_ESCAPE)
        consumed = received;
    return key;
}

/* The PS/2 keyboard, with a US layout. Its controller translates keys to scan code set 1. */
#include "kernel/keyboard.h"

#include "kernel/interrupt.h"
#include "kernel/terminal.h"
#include "kernel/x86.h"

#define KEYBOARD_LINE 1
#define PORT_DATA 0x60
#define PORT_STATUS 0x64
#define PORT_COMMAND 0x64
#define STATUS_HAS_DATA 0x01
#define STATUS_BUSY 0x02
#define STATUS_FROM_MOUSE 0x20
#define STATUS_NO_CONTROLLER 0xff
#define COMMAND_CONFIGURE 0x60
#define CONFIGURATION 0x65 /* translate, mouse off, self-test passed, interrupt on a key */

#define CODE_RELEASED 0x80
#define CODE_CONTROL 0x1d
#define CODE_LEFT_SHIFT 0x2a
#define CODE_RIGHT_SHIFT 0x36
#define CODE_CAPS_LOCK 0x3a
#define CODE_EXTENDED 0xe0

/* Characters by scan code, without and with Shift. */
static const char plain[] =
    "\0\0331234567890-=\177\tqwertyuiop[]\r\0asdfghjkl;'`\0\\zxcvbnm,./\0*\0 ";
static const char shifted[] =
    "\0\033!@#$%^&*()_+\177\tQWERTYUIOP{}\r\0ASDFGHJKL:\"~\0|ZXCVBNM<>?\0*\0 ";

/* The keypad, and the cursor keys that share its codes. */
static const char *const sequences[CODE_RELEASED] = {
    [0x47] = "\033[H", [0x48] = "\033[A",  [0x49] = "\033[5~", [0x4a] = "-",
    [0x4b] = "\033[D", [0x4d] = "\033[C",  [0x4e] = "+",       [0x4f] = "\033[F",
    [0x50] = "\033[B", [0x51] = "\033[6~", [0x53] = "\033[3~",
};

static bool shift;
static bool control;
static bool caps_lock;
static bool extended;

static void press(uint8_t key)
{
    if (sequences[key]) {
        for (const char *next = sequences[key]; *next != '\0'; next++)
            terminal_receive(*next);
        return;
    }
    if (key >= sizeof plain || plain[key] == '\0')
        return;

    bool letter = plain[key] >= 'a' && plain[key] <= 'z';
    if (letter && control)
        terminal_receive(CONTROL(shifted[key]));
    else
        terminal_receive(shift != (letter && caps_lock) ? shifted[key] : plain[key]);
}

static void decode(uint8_t code)
{
    uint8_t key = code & ~CODE_RELEASED;
    bool down = !(code & CODE_RELEASED);

    if (key == CODE_LEFT_SHIFT || key == CODE_RIGHT_SHIFT) {
        /* Some keyboards wrap their cursor keys in pretended, extended Shifts. */
        if (!extended)
            shift = down;
    } else if (key == CODE_CONTROL) {
        control = down;
    } else if (key == CODE_CAPS_LOCK) {
        caps_lock ^= down;
    } else if (down) {
        press(key);
    }
    extended = code == CODE_EXTENDED;
}

static void keyboard_interrupt(void *unused)
{
    (void)unused;
    for (uint8_t status; (status = inb(PORT_STATUS)) & STATUS_HAS_DATA;) {
        uint8_t code = inb(PORT_DATA);

        if (!(status & STATUS_FROM_MOUSE))
            decode(code);
    }
}

static void send(uint16_t port, uint8_t byte)
{
    while (inb(PORT_STATUS) & STATUS_BUSY)
        continue;
    outb(port, byte);
}

void keyboard_init(void)
{
    if (inb(PORT_STATUS) == STATUS_NO_CONTROLLER)
        return;

    send(PORT_COMMAND, COMMAND_CONFIGURE);
    send(PORT_DATA, CONFIGURATION);
    interrupt_attach_legacy(KEYBOARD_LINE, keyboard_interrupt, NULL);

    /* A byte left from the boot menu would keep the line high, and no new interrupt would come. */
    while (inb(PORT_STATUS) & STATUS_HAS_DATA)
        inb(PORT_DATA);
}

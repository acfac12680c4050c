/* Power, through as little of ACPI as will do: one table's port, and one value from another. */
#include "kernel/power.h"

#include <string.h>

#include "kernel/launcher.h"
#include "kernel/log.h"
#include "kernel/options.h"
#include "kernel/paging.h"
#include "kernel/sleep.h"
#include "kernel/x86.h"

#define SLEEP_TYPE_SHIFT 10
#define SLEEP_ENABLE 0x2000
#define AML_PACKAGE 0x12
#define AML_BYTE 0x0a

#define PORT_RESET 0xcf9
#define RESET_ALL 0x06
#define PORT_KEYBOARD_COMMAND 0x64
#define KEYBOARD_PULSE_RESET 0xfe

struct root_pointer {
    char signature_and_maker[16];
    uint32_t root_table;
};

struct table {
    char signature[4];
    uint32_t length;
    char maker[28];
};

/* The FADT, as far as we need it. */
struct fixed_table {
    struct table header;
    uint32_t firmware_control;
    uint32_t definitions; /* the DSDT */
    uint32_t unused[5];
    uint32_t control_port;
};

/* These tables have 32-bit addresses, so the direct map covers them. */
static const struct fixed_table *find_fixed_table(void)
{
    const struct root_pointer *pointer = (const struct root_pointer *)boot_record.rsdp;
    if (pointer->root_table == 0)
        return NULL;

    const struct table *root = physical_to_virtual(pointer->root_table);
    const uint32_t *entries = (const uint32_t *)(root + 1);
    for (size_t i = 0; i < (root->length - sizeof *root) / sizeof *entries; i++) {
        const struct fixed_table *table = physical_to_virtual(entries[i]);

        if (memcmp(table->header.signature, "FACP", 4) == 0)
            return table;
    }
    return NULL;
}

/* The DSDT is a program. Look for the name _S5_, a package, its length and count, a value. */
static int find_off_state(const struct table *definitions)
{
    const uint8_t *code = (const uint8_t *)definitions;

    for (size_t i = sizeof *definitions; i + 9 <= definitions->length; i++) {
        if (memcmp(code + i, "_S5_", 4) == 0 && code[i + 4] == AML_PACKAGE)
            return code[i + 7] == AML_BYTE ? code[i + 8] : code[i + 7];
    }
    return -1;
}

void power_off(int status)
{
    const struct fixed_table *table = find_fixed_table();
    int state = table ? find_off_state(physical_to_virtual(table->definitions)) : -1;

    launcher_report_exit(status);
    if (state >= 0) {
        outw(table->control_port, state << SLEEP_TYPE_SHIFT | SLEEP_ENABLE);
        sleep_for(SECOND);
    }
    kprintf("This machine cannot switch itself off. It is safe to do so now.\n");
    halt();
}

void power_restart(void)
{
    launcher_report_reboot();
    outb(PORT_RESET, RESET_ALL);
    sleep_for(SECOND);
    outb(PORT_KEYBOARD_COMMAND, KEYBOARD_PULSE_RESET);
    halt();
}

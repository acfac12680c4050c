/* A PCI device's registers, for peek and poke. Failure ends the program with a message. */
#pragma once

#include <stdint.h>

#define BAR_ADDRESS_HELP                                                              \
    "ADDRESS is physical, or DEVICE+OFFSET in the device's first memory BAR, where\n" \
    "DEVICE is as lspci shows it: 00:02.0+0x10 or 1234:d9a0+0x10"

uint64_t bar_parse_address(char *text);
uint32_t bar_read(uint64_t address);
void bar_write(uint64_t address, uint32_t value);

/* The layouts of vfio-user's messages, where <linux/vfio.h> does not have them. */
#pragma once

#include <stdint.h>

enum {
    COMMAND_VERSION = 1,
    COMMAND_DMA_MAP = 2,
    COMMAND_DMA_UNMAP = 3,
    COMMAND_DEVICE_INFO = 4,
    COMMAND_REGION_INFO = 5,
    COMMAND_IRQ_INFO = 7,
    COMMAND_SET_IRQS = 8,
    COMMAND_REGION_READ = 9,
    COMMAND_REGION_WRITE = 10,
    COMMAND_RESET = 13,
    COMMAND_COUNT
};

enum {
    FLAG_TYPE = 0xf, /* 0 for a command */
    FLAG_REPLY = 1,
    FLAG_NO_REPLY = 1 << 4,
    FLAG_ERROR = 1 << 5,
};

enum {
    MAP_WRITABLE = 1 << 1,
    MAP_NEEDS_FILE = 3 << 2, /* either of the access modes, mmap and file I/O */
};

enum {
    VERSION_MAJOR = 0,
    VERSION_MINOR = 0,
    MAX_DATA_BYTES = 1 << 20, /* the protocol's default, which a client may assume */
};

struct header {
    uint16_t id;
    uint16_t command;
    uint32_t bytes; /* header included */
    uint32_t flags;
    uint32_t error;
};

struct version {
    uint16_t major;
    uint16_t minor;
};

struct dma_map {
    uint32_t argsz;
    uint32_t flags;
    uint64_t file_offset;
    uint64_t address;
    uint64_t bytes;
};

struct dma_unmap {
    uint32_t argsz;
    uint32_t flags;
    uint64_t address;
    uint64_t bytes;
};

struct device_info {
    uint32_t argsz;
    uint32_t flags;
    uint32_t regions;
    uint32_t irqs;
};

struct set_irqs {
    uint32_t argsz;
    uint32_t flags;
    uint32_t index;
    uint32_t start;
    uint32_t count;
};

struct region_access {
    uint64_t offset;
    uint32_t region;
    uint32_t bytes;
};

/* The guest's RAM, which QEMU shares with us as files. The GPU's DMA is a pointer into it. */
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    RAM_MAX_FILES = 64,
    RAM_MAX_WINDOWS = 1024,
};

/* A range of bus addresses. */
struct ram_window {
    uint64_t address;
    uint64_t bytes;
    char *memory; /* NULL if the GPU cannot reach it */
};

struct ram_file {
    dev_t device;
    ino_t inode;
    char *memory;
    uint64_t bytes;
};

/*
 * The firmware moves the windows about dozens of times in a boot, and the guest can do so during a
 * launch. So each file is mapped once, whole, and stays mapped: no pointer ever dangles.
 */
struct guest_ram {
    struct ram_file files[RAM_MAX_FILES];
    unsigned file_count;

    pthread_mutex_t lock; /* guards the windows, which the device's threads read */
    struct ram_window windows[RAM_MAX_WINDOWS];
    unsigned window_count;
};

void ram_init(struct guest_ram *ram);

/* Unmaps everything. The device must have stopped. */
void ram_release(struct guest_ram *ram);

/* Points a window at part of a file. This and the next two return 0 or an errno value. */
int ram_back(struct guest_ram *ram, struct ram_window *window, int descriptor, uint64_t offset);

int ram_add(struct guest_ram *ram, struct ram_window window);
int ram_remove(struct guest_ram *ram, uint64_t address, uint64_t bytes);

/* Replaces all the windows at once. */
void ram_replace(struct guest_ram *ram, const struct ram_window *windows, unsigned count);

/* Where a range of bus addresses is, or NULL unless all of it is RAM. */
void *ram_find(struct guest_ram *ram, uint64_t address, uint64_t bytes);

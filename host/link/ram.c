/* The guest's RAM: which files hold it, and at which bus addresses they appear. */
#include "host/link/ram.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>

enum {
    PAGE_BYTES = 4096
};

void ram_init(struct guest_ram *ram)
{
    ram->file_count = 0;
    ram->window_count = 0;
    pthread_mutex_init(&ram->lock, NULL);
}

void ram_release(struct guest_ram *ram)
{
    for (unsigned i = 0; i < ram->file_count; i++)
        munmap(ram->files[i].memory, ram->files[i].bytes);
    pthread_mutex_destroy(&ram->lock);
}

static const struct ram_file *map_file(struct guest_ram *ram, int descriptor)
{
    struct stat status;

    if (fstat(descriptor, &status) != 0)
        return NULL;
    for (unsigned i = 0; i < ram->file_count; i++)
        if (ram->files[i].device == status.st_dev && ram->files[i].inode == status.st_ino)
            return &ram->files[i];
    if (ram->file_count == RAM_MAX_FILES)
        return NULL;

    char *memory = mmap(NULL, status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED)
        return NULL;

    struct ram_file *file = &ram->files[ram->file_count++];
    *file = (struct ram_file){status.st_dev, status.st_ino, memory, status.st_size};
    return file;
}

static bool is_range(struct ram_window window)
{
    return window.bytes > 0 && window.bytes - 1 <= UINT64_MAX - window.address;
}

static bool holds(struct ram_window window, uint64_t address)
{
    return address - window.address < window.bytes;
}

int ram_back(struct guest_ram *ram, struct ram_window *window, int descriptor, uint64_t offset)
{
    const struct ram_file *file = map_file(ram, descriptor);

    if (!file || !is_range(*window) || offset > file->bytes || window->bytes > file->bytes - offset)
        return EINVAL;

    /* The device counts on a pointer being aligned as its address is. */
    if ((window->address - offset) % PAGE_BYTES != 0)
        return EINVAL;

    window->memory = file->memory + offset;
    return 0;
}

int ram_add(struct guest_ram *ram, struct ram_window window)
{
    if (!is_range(window))
        return EINVAL;
    for (unsigned i = 0; i < ram->window_count; i++)
        if (holds(ram->windows[i], window.address) || holds(window, ram->windows[i].address))
            return EEXIST;
    if (ram->window_count == RAM_MAX_WINDOWS)
        return ENOSPC;

    pthread_mutex_lock(&ram->lock);
    ram->windows[ram->window_count++] = window;
    pthread_mutex_unlock(&ram->lock);
    return 0;
}

int ram_remove(struct guest_ram *ram, uint64_t address, uint64_t bytes)
{
    for (unsigned i = 0; i < ram->window_count; i++) {
        if (ram->windows[i].address != address || ram->windows[i].bytes != bytes)
            continue;

        pthread_mutex_lock(&ram->lock);
        ram->windows[i] = ram->windows[--ram->window_count];
        pthread_mutex_unlock(&ram->lock);
        return 0;
    }
    return ENOENT;
}

void ram_replace(struct guest_ram *ram, const struct ram_window *windows, unsigned count)
{
    pthread_mutex_lock(&ram->lock);
    memcpy(ram->windows, windows, count * sizeof *windows);
    ram->window_count = count;
    pthread_mutex_unlock(&ram->lock);
}

/* Where an address is, and how many bytes its window has from there on. */
static char *locate(const struct guest_ram *ram, uint64_t address, uint64_t *bytes_left)
{
    for (unsigned i = 0; i < ram->window_count; i++) {
        struct ram_window window = ram->windows[i];

        if (window.memory && holds(window, address)) {
            *bytes_left = window.bytes - (address - window.address);
            return window.memory + (address - window.address);
        }
    }
    return NULL;
}

void *ram_find(struct guest_ram *ram, uint64_t address, uint64_t bytes)
{
    uint64_t found = 0;

    pthread_mutex_lock(&ram->lock);
    char *start = locate(ram, address, &found);

    /* The range may run on into other windows, if they follow in our memory as well. */
    while (start && found < bytes) {
        uint64_t more = 0;

        if (address + found < address || locate(ram, address + found, &more) != start + found)
            start = NULL;
        found += more;
    }
    pthread_mutex_unlock(&ram->lock);
    return start;
}

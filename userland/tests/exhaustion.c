/* Whoever uses up memory, processes or descriptors gets an error; others go on; nothing leaks. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "userland/lib/check.h"

#define MIB (1024UL * 1024)
#define PAGE 4096UL
#define SCRATCH "/tmp/exhaustion"

/* Filling more than this would only test the user's patience. */
#define MOST_TO_FILL (1024 * MIB)

static int ready[2];

static void run_a_program(void)
{
    CHECK(system("echo alive | cat > /dev/null") == 0);
}

static void take_all_memory(void)
{
    for (size_t size = 64 * MIB; size >= PAGE; size /= 2) {
        while (mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
               MAP_FAILED)
            continue;
        CHECK(errno == ENOMEM);
    }
    CHECK_FAILS(fork(), ENOMEM);
    CHECK(write(ready[1], "", 1) == 1);
    sleep(1000);
}

static void test_memory(void)
{
    char byte;

    CHECK(pipe(ready) == 0);
    pid_t hog = child_start(take_all_memory);
    close(ready[1]);
    CHECK(read(ready[0], &byte, 1) == 1);

    CHECK(free_memory() < 3 * MIB);
    run_a_program();
    CHECK(kill(hog, SIGKILL) == 0 && child_wait(hog) == 128 + SIGKILL);
}

static void test_file_space(void)
{
    int file = open(SCRATCH, O_WRONLY | O_CREAT, 0666);
    off_t size = MIB;

    while (ftruncate(file, size) == 0)
        size *= 2;
    CHECK(errno == ENOSPC);
    run_a_program();
    CHECK(unlink(SCRATCH) == 0);
}

static void test_huge_requests(void)
{
    CHECK_FAILS(mmap(NULL, free_memory() + MIB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                ENOMEM);
    CHECK_FAILS(mmap(NULL, 1UL << 46, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), ENOMEM);
}

static void test_processes(void)
{
    pid_t children[100];
    size_t count = 0;

    for (; count < 100 && (children[count] = fork()) >= 0; count++) {
        if (children[count] == 0)
            _exit(sleep(1000));
    }
    CHECK(count > 32 && count < 100 && errno == EAGAIN);

    while (count-- > 0)
        CHECK(kill(children[count], SIGTERM) == 0 && child_wait(children[count]) == 128 + SIGTERM);
}

static void test_descriptors(void)
{
    int ends[2];

    while (pipe(ends) == 0)
        continue;
    CHECK(errno == EMFILE);
    while (open("/proc/processes", O_RDONLY) >= 0)
        continue;
    CHECK(errno == EMFILE);
}

/* Memory that one process has written must reach the next as zeroes. */
static void test_fresh_memory(void)
{
    static const char zeroes[PAGE];
    char *memory = mmap(NULL, MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    CHECK(memory != MAP_FAILED);
    for (size_t at = 0; at < MIB; at += PAGE)
        CHECK(memcmp(memory + at, zeroes, PAGE) == 0);
    memset(memory, 0xa5, MIB);
}

static void test_many_runs(void)
{
    for (int i = 0; i < 100; i++)
        run_a_program();
}

static void check_no_leak(void (*test)(void))
{
    size_t before = free_memory();

    CHECK(child_run(test) == 0);
    CHECK(free_memory() == before);
}

int main(void)
{
    check_no_leak(test_huge_requests);
    check_no_leak(test_processes);
    check_no_leak(test_descriptors);
    check_no_leak(test_fresh_memory);
    check_no_leak(test_fresh_memory);
    check_no_leak(test_many_runs);

    if (free_memory() > MOST_TO_FILL) {
        puts("exhaustion: there is too much memory to fill; boot with 1 GiB or less");
        return STATUS_SKIPPED;
    }
    check_no_leak(test_memory);
    check_no_leak(test_file_space);
    return 0;
}

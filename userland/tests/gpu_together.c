/* Several GPU programs at once, each with numbers of its own, all get right answers. */
#include <unistd.h>

#include "userland/lib/gpu_check.h"

enum {
    PROGRAMS = 3,
    ROUNDS = 20,
};

static int seed;
static int start[2]; /* closing this pipe lets them all go together */

static void compute(void)
{
    struct dpvm_connection *gpu = gpu_check_open();
    char byte;

    close(start[1]);
    CHECK(read(start[0], &byte, 1) == 0);
    for (int round = 0; round < ROUNDS; round++)
        gpu_check_saxpy(gpu, seed * ROUNDS + round);
}

int main(void)
{
    pid_t children[PROGRAMS];

    close(gpu_check_open_file());
    CHECK(pipe(start) == 0);
    for (seed = 0; seed < PROGRAMS; seed++)
        children[seed] = child_start(compute);

    close(start[1]);
    for (int i = 0; i < PROGRAMS; i++)
        CHECK(child_wait(children[i]) == 0);
    return 0;
}

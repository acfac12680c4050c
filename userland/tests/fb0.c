/* /dev/fb0 has one owner at a time, refuses bad requests, and takes back all that it lent. */
#include "gpu/spec/fb0.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "userland/lib/check.h"

#define WIDTH 640
#define HEIGHT 480
#define FRAME_BYTES (WIDTH * HEIGHT * sizeof(uint32_t))
#define KERNEL_ADDRESS 0xffff800000100000

static int request(int screen, unsigned number, void *argument)
{
    return ioctl(screen, (int)number, argument);
}

static int set_mode(int screen, uint32_t width, uint32_t height)
{
    return request(screen, FB0_SET_MODE, &(struct fb0_mode){width, height});
}

static int present(int screen, uint64_t pixels)
{
    return request(screen, FB0_PRESENT, &(struct fb0_present){pixels});
}

static uint32_t *map(int screen, size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, screen, 0);
}

static void refuse_bad_requests(void)
{
    int screen = open(FB0_PATH, O_RDWR);
    int other = open(FB0_PATH, O_RDWR);
    uint32_t small[4];

    CHECK_FAILS(request(screen, FB0_INFO, NULL), EFAULT);
    CHECK_FAILS(request(screen, FB0_SET_MODE, NULL), EFAULT);
    CHECK_FAILS(request(screen, FB0_INFO + 99, NULL), ENOTTY);
    CHECK_FAILS(set_mode(screen, 0, HEIGHT), EINVAL);
    CHECK_FAILS(set_mode(screen, UINT32_MAX, UINT32_MAX), EINVAL);
    CHECK_FAILS(present(screen, 0), EPERM);

    CHECK(set_mode(screen, WIDTH, HEIGHT) == 0);
    CHECK_FAILS(set_mode(other, WIDTH, HEIGHT), EBUSY);
    CHECK_FAILS(map(other, FRAME_BYTES), EPERM);
    CHECK_FAILS(map(screen, 2 * FRAME_BYTES), EINVAL);
    CHECK_FAILS(present(screen, KERNEL_ADDRESS), EFAULT);
    CHECK_FAILS(present(screen, (uintptr_t)small), EFAULT);
    CHECK_FAILS(request(screen, FB0_VIRGL, &(struct fb0_virgl){0, UINT64_MAX}), EINVAL);
}

static void draw_and_touch_after_closing(void)
{
    int screen = open(FB0_PATH, O_RDWR);

    CHECK(set_mode(screen, WIDTH, HEIGHT) == 0);
    volatile uint32_t *frame = map(screen, FRAME_BYTES);
    CHECK(frame != MAP_FAILED && frame[0] == 0);

    frame[0] = 0xffffff;
    CHECK(present(screen, 0) == 0);
    CHECK(present(screen, (uintptr_t)frame) == 0);

    close(screen);
    frame[0] = 0;
}

int main(void)
{
    struct fb0_info info;
    int screen = open(FB0_PATH, O_RDWR);

    CHECK(request(screen, FB0_INFO, &info) == 0 && info.version == FB0_VERSION);
    if (!(info.flags & FB0_HAS_ADAPTER)) {
        CHECK_FAILS(set_mode(screen, WIDTH, HEIGHT), ENODEV);
        return 0;
    }

    CHECK(child_run(refuse_bad_requests) == 0);

    size_t before = free_memory();
    CHECK(child_run(draw_and_touch_after_closing) == 128 + SIGSEGV);
    CHECK(free_memory() == before);
    return 0;
}

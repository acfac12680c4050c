/* Times how long a 1024x768 frame takes from the GPU's host memory to the screen. */
#include <err.h>

#include "userland/lib/screen.h"

#define FRAMES 1000

int main(void)
{
    struct dpvm_connection *gpu = dpvm_open_managed_connection(NULL);
    if (!gpu)
        errx(1, "%s", dpvm_error());

    struct screen *screen = screen_open(1024, 768, SCREEN_SCRIPTED);
    screen_use_gpu(screen, gpu);
    for (int frame = 0; frame < FRAMES; frame++)
        screen_present(screen);
    printf("%s: %.2f ms a frame\n", screen_adapter().driver, 1000 / screen_average_fps(screen));

    screen_close(screen);
    dpvm_close_managed_connection(gpu);
    return 0;
}

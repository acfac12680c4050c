/* Pictures through the Bochs "dispi" interface, as on QEMU's `-vga std`. */
#include "vga/display.h"

#include <string.h>

#include "kernel/paging.h"
#include "kernel/pci.h"
#include "kernel/x86.h"
#include "vga/mode3.h"
#include "vga/text.h"

#define PORT_INDEX 0x1ce
#define PORT_DATA 0x1cf

enum dispi_register {
    DISPI_ID,
    DISPI_WIDTH,
    DISPI_HEIGHT,
    DISPI_DEPTH,
    DISPI_ENABLE
};

#define DISPI_ID_FAMILY 0xb0c0
#define DISPI_ON 0x01
#define DISPI_LINEAR 0x40

static uint32_t *framebuffer;
static size_t framebuffer_size;
static size_t frame_size; /* 0 while text is showing */

static uint16_t dispi_read(enum dispi_register index)
{
    outw(PORT_INDEX, index);
    return inw(PORT_DATA);
}

static void dispi_write(enum dispi_register index, uint16_t value)
{
    outw(PORT_INDEX, index);
    outw(PORT_DATA, value);
}

void display_init(void)
{
    struct pci_device *adapter = pci_find_class(PCI_CLASS_VGA);

    if (!adapter || (dispi_read(DISPI_ID) & ~0xf) != DISPI_ID_FAMILY)
        return;

    /* The framebuffer is the first BAR that is not a range of ports. */
    const struct pci_bar *bar = &adapter->bars[adapter->bars[0].is_io ? 1 : 0];
    framebuffer = map_framebuffer(bar->address, bar->size);
    framebuffer_size = bar->size;
    adapter->driver = "bochs";
}

bool display_set_mode(unsigned width, unsigned height)
{
    size_t size = (size_t)width * height * sizeof *framebuffer;

    if (size == 0 || size > framebuffer_size)
        return false;

    text_set_visible(false);
    dispi_write(DISPI_ENABLE, 0);
    dispi_write(DISPI_WIDTH, width);
    dispi_write(DISPI_HEIGHT, height);
    dispi_write(DISPI_DEPTH, 32);
    dispi_write(DISPI_ENABLE, DISPI_ON | DISPI_LINEAR);
    frame_size = size;

    /* The adapter rounds a size that it does not like. */
    if (dispi_read(DISPI_WIDTH) == width && dispi_read(DISPI_HEIGHT) == height)
        return true;
    display_show_text();
    return false;
}

void display_present(const uint32_t *pixels)
{
    memcpy(framebuffer, pixels, frame_size);
}

void display_show_text(void)
{
    if (frame_size == 0)
        return;

    frame_size = 0;
    dispi_write(DISPI_ENABLE, 0);
    mode3_set();
    text_set_visible(true);
}

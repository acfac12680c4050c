/*
 * virtio-gpu as a display: `-vga virtio`, or `-device virtio-gpu-pci`, which has no VGA inside.
 *
 * There is no framebuffer to copy to. The screen shows a "resource", which the device fills from
 * guest pages that we name: those that the DPVM has just drawn in.
 */
#include "kernel/pages.h"
#include "vga/adapter.h"
#include "vga/framebuffer.h"
#include "vga/text.h"
#include "vga/virtio/commands.h"
#include "vga/virtio/virgl.h"

#define PICTURE 1 /* the resource's number */
#define MIN_SIDE 16

/* The size of a VGA's text mode. */
#define TEXT_WIDTH 720
#define TEXT_HEIGHT 400
#define TEXT_SIZE (TEXT_WIDTH * TEXT_HEIGHT * sizeof(uint32_t))

static bool has_vga;
static bool is_scanned_out;
static struct framebuffer text_frame;

static bool virtio_gpu_attach(struct pci_device *device)
{
    uint64_t pages =
        virtio_gpu_connect(device) ? pages_allocate(PAGES_FOR(TEXT_SIZE), PAGE_SIZE) : 0;
    if (!pages)
        return false;

    text_frame.memory = physical_to_virtual(pages);
    text_frame.capacity = TEXT_SIZE;
    framebuffer_choose_layout(&text_frame, TEXT_WIDTH, TEXT_HEIGHT, 32, TEXT_WIDTH, TEXT_HEIGHT);

    has_vga = device->class == PCI_CLASS_VGA;
    if (has_vga)
        pci_enable(device, PCI_COMMAND_IO);
    return true;
}

/* Starting afresh leaves nothing of the last owner's, and revives a device that has failed. */
static bool create_picture(unsigned width, unsigned height, enum virtio_gpu_wait wait)
{
    is_scanned_out = false;
    virgl_forget();
    if (!virtio_gpu_restart())
        return false;

    struct virtio_gpu_resource_create_2d *create =
        virtio_gpu_command(VIRTIO_GPU_CMD_RESOURCE_CREATE_2D, sizeof *create);
    create->resource_id = PICTURE;
    create->format = VIRTIO_GPU_FORMAT_B8G8R8X8_UNORM;
    create->width = width;
    create->height = height;
    return virtio_gpu_run(wait) != NULL;
}

static bool show(const void *pixels, unsigned width, unsigned height, enum virtio_gpu_wait wait)
{
    struct virtio_gpu_rect whole = {.width = width, .height = height};

    /* Lend the device the frame's pages, and let it fetch them. */
    virtio_gpu_attach_backing(PICTURE, pixels, (size_t)width * height * sizeof(uint32_t));
    struct virtio_gpu_transfer_to_host_2d *transfer =
        virtio_gpu_command(VIRTIO_GPU_CMD_TRANSFER_TO_HOST_2D, sizeof *transfer);
    transfer->resource_id = PICTURE;
    transfer->r = whole;

    /* Not sooner, because only a resource with pages can be put on the screen. */
    if (!is_scanned_out) {
        struct virtio_gpu_set_scanout *scanout =
            virtio_gpu_command(VIRTIO_GPU_CMD_SET_SCANOUT, sizeof *scanout);
        scanout->resource_id = PICTURE;
        scanout->r = whole;
        is_scanned_out = true;
    }

    struct virtio_gpu_resource_flush *flush =
        virtio_gpu_command(VIRTIO_GPU_CMD_RESOURCE_FLUSH, sizeof *flush);
    flush->resource_id = PICTURE;
    flush->r = whole;

    /* Take the pages back, since their owner may free them at any time. */
    struct virtio_gpu_resource_detach_backing *detach =
        virtio_gpu_command(VIRTIO_GPU_CMD_RESOURCE_DETACH_BACKING, sizeof *detach);
    detach->resource_id = PICTURE;

    return virtio_gpu_run(wait) != NULL;
}

static bool virtio_gpu_set_mode(unsigned width, unsigned height)
{
    return MIN(width, height) >= MIN_SIDE && create_picture(width, height, VIRTIO_GPU_SLEEP);
}

static bool virtio_gpu_present(const uint32_t *pixels, unsigned width, unsigned height)
{
    return show(pixels, width, height, VIRTIO_GPU_SLEEP);
}

static void show_text_frame(void)
{
    show(text_frame.memory, TEXT_WIDTH, TEXT_HEIGHT, VIRTIO_GPU_POLL);
}

static void virtio_gpu_show_text(void)
{
    create_picture(TEXT_WIDTH, TEXT_HEIGHT, VIRTIO_GPU_POLL);
    if (!has_vga) {
        text_show_on_framebuffer(&text_frame, show_text_frame);
        return;
    }

    /* QEMU's VGA takes over the window without resizing it, so leave it at the size of text. */
    show_text_frame();
    virtio_gpu_stop();

    /* The VGA is a Bochs adapter, and the firmware may have left it in one of those modes. */
    bochs_driver.show_text();
}

const struct display_driver virtio_gpu_driver = {
    .name = "virtio-gpu",
    .attach = virtio_gpu_attach,
    .set_mode = virtio_gpu_set_mode,
    .present = virtio_gpu_present,
    .show_text = virtio_gpu_show_text,
};

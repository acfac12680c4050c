/* PNG files, through libpng. */
#include "host/util/picture.h"

#include <png.h>
#include <stdlib.h>

#include "host/util/error.h"
#include "host/util/file.h"

struct picture picture_load(const char *path)
{
    png_image image = {.version = PNG_IMAGE_VERSION};

    if (!png_image_begin_read_from_file(&image, path))
        fail("cannot read %s as a PNG file: %s", path, image.message);
    if (image.width > PICTURE_MAX_SIDE || image.height > PICTURE_MAX_SIDE)
        fail("%s is %ux%u: the limit is %d pixels a side", path, image.width, image.height,
             PICTURE_MAX_SIDE);

    /* Without this flag, a 16-bit file would come out brighter than its 8-bit twin. */
    image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
    image.format = PNG_FORMAT_RGBA;

    struct picture picture = {image.width, image.height, allocate(PNG_IMAGE_SIZE(image))};
    if (!png_image_finish_read(&image, NULL, picture.pixels, 0, NULL))
        fail("cannot read %s as a PNG file: %s", path, image.message);
    return picture;
}

void picture_save(const char *path, const struct picture *picture)
{
    png_image image = {
        .version = PNG_IMAGE_VERSION,
        .width = picture->width,
        .height = picture->height,
        .format = PNG_FORMAT_RGBA,
    };
    png_alloc_size_t bytes = PNG_IMAGE_PNG_SIZE_MAX(image);
    void *encoded = allocate(bytes);

    if (!png_image_write_to_memory(&image, encoded, &bytes, 0, picture->pixels, 0, NULL))
        fail("cannot write %s: %s", path, image.message);

    replace_file(path, encoded, bytes);
    free(encoded);
}

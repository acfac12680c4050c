/* The texture unit: addressing, wrapping and filtering. */
#include "gpu/device/texture.h"

#include "gpu/device/access.h"
#include "gpu/device/format.h"
#include "gpu/device/numbers.h"

/* The four elements around a point, in the order in which fetch4 returns them. */
enum corner {
    RIGHT,
    BELOW,
    BELOW_RIGHT,
    HERE,
    CORNERS
};
static const struct {
    int dx;
    int dy;
} CORNER[CORNERS] = {[RIGHT] = {1, 0}, [BELOW] = {0, 1}, [BELOW_RIGHT] = {1, 1}, [HERE] = {0, 0}};

/* An element is 1, 2, 4, 8 or 16 bytes. Constant sizes let each copy be a single move. */
static void read_element(const uint8_t *element, uint32_t bytes, struct dpvm_row *words, int lane)
{
    if (bytes == 1)
        words[0].lane[lane].u = *element;
    else if (bytes == 2)
        words[0].lane[lane].u = *(const uint16_t *)element;
    for (uint32_t i = 0; i < bytes / sizeof(uint32_t); i++)
        words[i].lane[lane].u = ((const uint32_t *)element)[i];
}

static void write_element(uint8_t *element, uint32_t bytes, const struct dpvm_row *words, int lane)
{
    if (bytes == 1)
        *element = words[0].lane[lane].u;
    else if (bytes == 2)
        *(uint16_t *)element = words[0].lane[lane].u;
    for (uint32_t i = 0; i < bytes / sizeof(uint32_t); i++)
        ((uint32_t *)element)[i] = words[i].lane[lane].u;
}

static void write_channels(uint8_t *element, const struct dpvm_format_info *format,
                           uint32_t written, const struct dpvm_row *words, int lane)
{
    for (uint32_t channel = 0; channel < format->channels; channel++) {
        uint32_t position = dpvm_channel_position(format, channel);
        uint32_t field = words[position / 32].lane[lane].u >> position % 32;
        if (written >> channel & 1)
            __builtin_memcpy(element + position / 8, &field, format->bits / 8);
    }
}

void dpvm_surface_load(const struct dpvm_view *view, const struct dpvm_row *x,
                       const struct dpvm_row *y, struct dpvm_row *channels, uint32_t lanes,
                       struct dpvm_tally *tally)
{
    struct dpvm_row words[DPVM_COMPONENTS] = {0};
    struct dpvm_row decoded[DPVM_COMPONENTS];
    uint32_t outside = 0;

    FOR_EACH_LANE (lane, lanes) {
        const uint8_t *element = dpvm_element_at(view, x->lane[lane].u, y->lane[lane].u);
        if (element)
            read_element(element, view->format->bytes, words, lane);
        else
            outside |= 1U << lane;
    }

    dpvm_format_decode(view->format, words, decoded);
    FOR_EACH_LANE (lane, lanes)
        for (int channel = 0; channel < DPVM_COMPONENTS; channel++)
            channels[channel].lane[lane].u =
                outside >> lane & 1 ? 0 : decoded[channel].lane[lane].u;

    dpvm_count_accesses(tally, view, DPVM_FOR_READING, view->format->bytes,
                        __builtin_popcount(lanes & ~outside), __builtin_popcount(outside));
}

void dpvm_surface_store(const struct dpvm_view *view, const struct dpvm_row *x,
                        const struct dpvm_row *y, const struct dpvm_row *channels, uint32_t written,
                        uint32_t lanes, struct dpvm_tally *tally)
{
    /* Copies, so that the compiler knows that the stores below cannot change them. */
    const struct dpvm_format_info format = *view->format;
    struct dpvm_view target = *view;
    target.format = &format;

    struct dpvm_row words[DPVM_COMPONENTS];
    uint32_t all = dpvm_low_bits(format.channels);
    uint32_t inside = 0;
    uint32_t outside = 0;

    dpvm_format_encode(view->format, channels, words);
    FOR_EACH_LANE (lane, lanes) {
        uint8_t *element = dpvm_element_at(&target, x->lane[lane].u, y->lane[lane].u);
        if (element && (written & all) == all)
            write_element(element, format.bytes, words, lane);
        else if (element)
            write_channels(element, view->format, written, words, lane);
        inside += element != NULL;
        outside += element == NULL;
    }

    uint32_t bytes = __builtin_popcount(written & all) * format.bits / 8;
    dpvm_count_accesses(tally, view, DPVM_FOR_WRITING, bytes, inside, outside);
}

/* Each lane's two columns and two rows around a point. */
struct footprint {
    struct dpvm_row x[2];
    struct dpvm_row y[2];
};

static void load_corners(const struct dpvm_view *view, const struct footprint *footprint,
                         struct dpvm_row corners[CORNERS][DPVM_COMPONENTS], uint32_t lanes,
                         struct dpvm_tally *tally)
{
    for (int i = 0; i < CORNERS; i++)
        dpvm_surface_load(view, &footprint->x[CORNER[i].dx], &footprint->y[CORNER[i].dy],
                          corners[i], lanes, tally);
}

static void fetch4(const struct dpvm_view *view, const struct footprint *footprint,
                   struct dpvm_row *channels, uint32_t lanes, struct dpvm_tally *tally)
{
    struct dpvm_row corners[CORNERS][DPVM_COMPONENTS];

    load_corners(view, footprint, corners, lanes, tally);
    FOR_EACH_LANE (lane, lanes)
        for (int i = 0; i < CORNERS; i++)
            channels[i].lane[lane] = corners[i][0].lane[lane];
}

void dpvm_texture_fetch(const struct dpvm_view *view, const struct dpvm_row *x,
                        const struct dpvm_row *y, struct dpvm_row *channels, uint32_t lanes,
                        struct dpvm_tally *tally)
{
    if (!(view->sampling & DPVM_SAMPLE_FETCH4)) {
        dpvm_surface_load(view, x, y, channels, lanes, tally);
        return;
    }

    struct footprint footprint = {.x = {*x}, .y = {*y}};
    for (int lane = 0; lane < DPVM_LANES; lane++) {
        footprint.x[1].lane[lane].u = x->lane[lane].u + 1;
        footprint.y[1].lane[lane].u = y->lane[lane].u + 1;
    }
    fetch4(view, &footprint, channels, lanes, tally);
}

static uint32_t wrap(int32_t index, int32_t size, bool repeat)
{
    if (repeat)
        return (index % size + size) % size;
    return index < 0 ? 0 : index < size ? index : size - 1;
}

/* Along one axis: the element at or before each coordinate, the next, and how far between them. */
static void locate(const struct dpvm_row *coordinate, uint32_t size, float shift, bool repeat,
                   struct dpvm_row pair[2], struct dpvm_row *fraction, uint32_t lanes)
{
    FOR_EACH_LANE (lane, lanes) {
        float scaled = coordinate->lane[lane].f * (float)size - shift;
        float position = __builtin_isnan(scaled) ? 0 : dpvm_clamp(scaled, -0x1p30F, 0x1p30F);
        float whole = __builtin_floorf(position);

        pair[0].lane[lane].u = wrap((int32_t)whole, size, repeat);
        pair[1].lane[lane].u = wrap((int32_t)whole + 1, size, repeat);
        fraction->lane[lane].f = position - whole;
    }
}

static float mix(float from, float to, float fraction)
{
    return from + (to - from) * fraction;
}

void dpvm_texture_sample(const struct dpvm_view *view, const struct dpvm_row *u,
                         const struct dpvm_row *v, struct dpvm_row *channels, uint32_t lanes,
                         struct dpvm_tally *tally)
{
    enum dpvm_encoding encoding = view->format->encoding;
    bool gathers = view->sampling & DPVM_SAMPLE_FETCH4;
    bool blends =
        (view->sampling & DPVM_SAMPLE_BILINEAR) && encoding != DPVM_UINT && encoding != DPVM_SINT;

    /* An element's centre is half a step in, so the four around a point start half a step back. */
    float shift = gathers || blends ? 0.5F : 0;
    struct footprint footprint;
    struct dpvm_row across;
    struct dpvm_row down;
    locate(u, view->surface.width, shift, view->sampling & DPVM_SAMPLE_REPEAT_X, footprint.x,
           &across, lanes);
    locate(v, view->surface.height, shift, view->sampling & DPVM_SAMPLE_REPEAT_Y, footprint.y,
           &down, lanes);

    if (gathers) {
        fetch4(view, &footprint, channels, lanes, tally);
        return;
    }
    if (!blends) {
        dpvm_surface_load(view, footprint.x, footprint.y, channels, lanes, tally);
        return;
    }

    struct dpvm_row corners[CORNERS][DPVM_COMPONENTS];
    load_corners(view, &footprint, corners, lanes, tally);
    FOR_EACH_LANE (lane, lanes) {
        for (int c = 0; c < DPVM_COMPONENTS; c++) {
            float right = across.lane[lane].f;
            float upper = mix(corners[HERE][c].lane[lane].f, corners[RIGHT][c].lane[lane].f, right);
            float lower =
                mix(corners[BELOW][c].lane[lane].f, corners[BELOW_RIGHT][c].lane[lane].f, right);
            channels[c].lane[lane].u = dpvm_float_result(mix(upper, lower, down.lane[lane].f));
        }
    }
}

#include "programs/pnacl-serve/screen.h"

#include <string.h>

#define OPAQUE 0xff000000U

// The rows of the area follow, as canvas pixels.
struct picture_header {
    uint32_t kind;
    uint32_t width, height; // of the whole frame
    uint32_t is_opaque;
    struct area area;
    double left, top, shown_width, shown_height;
};

static bool have_same_shape(const pnacl_frame *first, const pnacl_frame *second)
{
    return first->width == second->width && first->height == second->height &&
           first->is_opaque == second->is_opaque && first->left == second->left &&
           first->top == second->top && first->shown_width == second->shown_width &&
           first->shown_height == second->shown_height;
}

static void start_afresh(struct screen *screen, const pnacl_frame *frame)
{
    size_t size = (size_t)frame->width * frame->height * sizeof *screen->pixels;
    free(screen->pixels);
    *screen = (struct screen){.pixels = malloc(size)};
    if (!screen->pixels)
        return;
    memcpy(screen->pixels, frame->pixels, size);
    screen->shape = *frame;
    screen->changed = (struct area){0, 0, frame->width, frame->height};
}

// Only the columns outside the area need a look.
static void add_changed_row(struct area *area, uint32_t y, const uint32_t *old, const uint32_t *row,
                            uint32_t width)
{
    if (area->right <= area->left)
        *area = (struct area){.left = width, .top = y};
    uint32_t left = 0, right = width;
    while (left < area->left && old[left] == row[left])
        left++;
    while (right > area->right && old[right - 1] == row[right - 1])
        right--;
    area->left = left;
    area->right = right;
    if (y < area->top)
        area->top = y;
    if (y >= area->bottom)
        area->bottom = y + 1;
}

void screen_paint(struct screen *screen, const pnacl_frame *frame)
{
    if (!have_same_shape(&screen->shape, frame)) {
        start_afresh(screen, frame);
        return;
    }
    size_t row_size = frame->width * sizeof *screen->pixels;
    for (uint32_t y = 0; y < frame->height; y++) {
        uint32_t *old = screen->pixels + (size_t)y * frame->width;
        const uint32_t *row = (const uint32_t *)(frame->pixels + y * row_size);
        if (memcmp(old, row, row_size) != 0) {
            add_changed_row(&screen->changed, y, old, row, frame->width);
            memcpy(old, row, row_size);
        }
    }
}

static uint32_t opaque_canvas_pixel(uint32_t pixel)
{
    return OPAQUE | (pixel & 0xff) << 16 | (pixel & 0xff00) | (pixel >> 16 & 0xff);
}

uint32_t canvas_pixel(uint32_t pixel)
{
    uint32_t alpha = pixel >> 24;
    if (alpha == 0xff)
        return opaque_canvas_pixel(pixel);
    if (alpha == 0)
        return 0;
    uint32_t result = alpha << 24;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        uint32_t colour = ((pixel >> shift & 0xff) * 0xff + alpha / 2) / alpha;
        result |= (colour < 0xff ? colour : 0xff) << (16 - shift);
    }
    return result;
}

static void convert_row(uint32_t *target, const uint32_t *row, uint32_t width, bool is_opaque)
{
    if (is_opaque) {
        for (uint32_t x = 0; x < width; x++)
            target[x] = opaque_canvas_pixel(row[x]);
    } else {
        for (uint32_t x = 0; x < width; x++)
            target[x] = canvas_pixel(row[x]);
    }
}

struct parcel *screen_take_changes(struct screen *screen)
{
    const pnacl_frame *shape = &screen->shape;
    struct area area = screen->changed;
    if (area.right <= area.left)
        return NULL;
    struct picture_header header = {
        PARCEL_PICTURE, shape->width, shape->height,      shape->is_opaque,   area,
        shape->left,    shape->top,   shape->shown_width, shape->shown_height};
    uint32_t width = area.right - area.left;
    size_t count = (size_t)width * (area.bottom - area.top);
    struct parcel *parcel = parcel_new(sizeof header + count * sizeof(uint32_t));
    if (!parcel)
        return NULL;
    uint32_t *target = mempcpy(parcel->data, &header, sizeof header);
    for (size_t y = area.top; y < area.bottom; y++, target += width)
        convert_row(target, screen->pixels + y * shape->width + area.left, width, shape->is_opaque);
    screen->changed = (struct area){0};
    return parcel;
}

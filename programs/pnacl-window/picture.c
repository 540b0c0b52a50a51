#include "programs/pnacl-window/picture.h"

#include "base/common.h"

#define PIXEL_SIZE 4U

// A frame that lets the page show through is laid on white, as most pages were.
static void lay_on_white(uint8_t *target, const uint8_t *source, size_t size)
{
    for (size_t at = 0; at < size; at += PIXEL_SIZE) {
        unsigned uncovered = UINT8_MAX - source[at + 3];
        for (size_t colour = at; colour < at + PIXEL_SIZE; colour++) {
            unsigned sum = source[colour] + uncovered;
            target[colour] = (uint8_t)(sum < UINT8_MAX ? sum : UINT8_MAX);
        }
    }
}

static void make_texture(struct picture *picture, const pnacl_frame *frame)
{
    static bool has_warned;
    if (picture->texture)
        SDL_DestroyTexture(picture->texture);
    picture->texture =
        SDL_CreateTexture(picture->renderer, SDL_PIXELFORMAT_XRGB8888, SDL_TEXTUREACCESS_STREAMING,
                          (int)frame->width, (int)frame->height);
    if (!picture->texture && !has_warned) {
        has_warned = true;
        fprintf(stderr, "pnacl-run: cannot show a frame: %s\n", SDL_GetError());
    }
}

void picture_take_frame(struct picture *picture, const pnacl_frame *frame)
{
    if (frame->width != picture->frame.width || frame->height != picture->frame.height)
        make_texture(picture, frame);
    picture->frame = *frame;
    size_t row_size = (size_t)frame->width * PIXEL_SIZE;
    void *rows;
    int stride;
    if (!picture->texture)
        return;
    if (frame->is_opaque) {
        SDL_UpdateTexture(picture->texture, NULL, frame->pixels, (int)row_size);
    } else if (SDL_LockTexture(picture->texture, NULL, &rows, &stride) == 0) {
        for (size_t y = 0; y < frame->height; y++)
            lay_on_white((uint8_t *)rows + y * (size_t)stride, frame->pixels + y * row_size,
                         row_size);
        SDL_UnlockTexture(picture->texture);
    }
}

// Some of a frame's columns or rows, and where they go in the window.
struct span {
    int first, count;
    float start, length;
};

// SDL's software renderer scales all that it is given before it clips, so a module could make it
// take any amount of memory. This keeps the pixels that can be seen, and cuts short any that are
// larger than the window.
static struct span visible_span(uint32_t count, double start, double length, int window_length)
{
    if (length <= 0 || start >= window_length || start + length <= 0)
        return (struct span){0};
    double pixel = length / count;
    int first = (int)SDL_max(-start / pixel, 0);
    int end = (int)SDL_min(SDL_ceil((window_length - start) / pixel), count);
    double from = SDL_max(start + first * pixel, -window_length);
    double to = SDL_min(start + end * pixel, 2.0 * window_length);
    return (struct span){first, end - first, (float)from, (float)(to - from)};
}

void picture_show(const struct picture *picture, float scale)
{
    const pnacl_frame *frame = &picture->frame;
    int width = 0, height = 0;
    SDL_GetRendererOutputSize(picture->renderer, &width, &height);
    struct span x =
        visible_span(frame->width, frame->left * scale, frame->shown_width * scale, width);
    struct span y =
        visible_span(frame->height, frame->top * scale, frame->shown_height * scale, height);
    SDL_RenderClear(picture->renderer);
    if (picture->texture && x.count > 0 && y.count > 0)
        SDL_RenderCopyF(picture->renderer, picture->texture,
                        &(SDL_Rect){x.first, y.first, x.count, y.count},
                        &(SDL_FRect){x.start, y.start, x.length, y.length});
    SDL_RenderPresent(picture->renderer);
}

static SDL_SystemCursor cursor_named(const char *name)
{
    static const char *const names[SDL_NUM_SYSTEM_CURSORS] = {
        [SDL_SYSTEM_CURSOR_IBEAM] = " text vertical-text ",
        [SDL_SYSTEM_CURSOR_WAIT] = " wait ",
        [SDL_SYSTEM_CURSOR_CROSSHAIR] = " crosshair cell ",
        [SDL_SYSTEM_CURSOR_WAITARROW] = " progress ",
        [SDL_SYSTEM_CURSOR_SIZENWSE] = " nw-resize se-resize nwse-resize ",
        [SDL_SYSTEM_CURSOR_SIZENESW] = " ne-resize sw-resize nesw-resize ",
        [SDL_SYSTEM_CURSOR_SIZEWE] = " e-resize w-resize ew-resize col-resize ",
        [SDL_SYSTEM_CURSOR_SIZENS] = " n-resize s-resize ns-resize row-resize ",
        [SDL_SYSTEM_CURSOR_SIZEALL] = " move all-scroll ",
        [SDL_SYSTEM_CURSOR_NO] = " no-drop not-allowed ",
        [SDL_SYSTEM_CURSOR_HAND] = " pointer grab grabbing ",
    };
    char word[32];
    snprintf(word, sizeof word, " %s ", name);
    for (SDL_SystemCursor cursor = 0; cursor < COUNT_OF(names); cursor++)
        if (names[cursor] && strstr(names[cursor], word))
            return cursor;
    return SDL_SYSTEM_CURSOR_ARROW;
}

static SDL_Cursor *cursor_from_image(const pnacl_request *request)
{
    int width = (int)request->cursor.width, height = (int)request->cursor.height;
    SDL_Surface *image =
        SDL_CreateRGBSurfaceWithFormatFrom((void *)request->cursor.pixels, width, height, 32,
                                           width * (int)PIXEL_SIZE, SDL_PIXELFORMAT_ARGB8888);
    SDL_Cursor *cursor =
        SDL_CreateColorCursor(image, (int)request->cursor.hot_x, (int)request->cursor.hot_y);
    SDL_FreeSurface(image);
    return cursor;
}

void picture_set_cursor(struct picture *picture, const pnacl_request *request)
{
    const char *name = request->cursor.name;
    SDL_Cursor *cursor =
        name ? SDL_CreateSystemCursor(cursor_named(name)) : cursor_from_image(request);
    SDL_ShowCursor(name && strcmp(name, "none") == 0 ? SDL_DISABLE : SDL_ENABLE);
    if (!cursor)
        return;
    SDL_SetCursor(cursor);
    SDL_FreeCursor(picture->cursor);
    picture->cursor = cursor;
}

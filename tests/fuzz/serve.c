// What pnacl-serve reads itself: a page, a request's path and headers, a page's commands, and a
// module's frames. Each input is tried as all of them.
#include "tests/fuzz/support/fuzz.h"

#include "base/memory.h"
#include "base/url.h"
#include "programs/pnacl-serve/commands.h"
#include "programs/pnacl-serve/headers.h"
#include "programs/pnacl-serve/html.h"
#include "programs/pnacl-serve/screen.h"

#include <string.h>

#define SIDE 5
#define PICTURE_HEADER_SIZE 64

// The page must be whole on both sides of the tag.
static void try_page(struct bytes page)
{
    struct page_facts facts = html_examine(page);
    size_t before = facts.script_offset, size;
    REQUIRE(before <= page.size && before % facts.unit_size == 0);
    AUTO_FREE uint8_t *changed = html_insert(page, &facts, "<x>", &size);
    size_t added = 3 * facts.unit_size;
    REQUIRE(size == page.size + added && memcmp(changed, page.data, before) == 0);
    REQUIRE(memcmp(changed + before + added, page.data + before, page.size - before) == 0);
}

// The lines are a Range, a Host, an Origin and a path.
static void try_request(struct bytes input)
{
    AUTO_FREE char *text = allocate_text("%.*s", (int)input.size, (const char *)input.data);
    char *rest = text;
    struct range range = range_of(strsep(&rest, "\n"), input.size);
    REQUIRE(range.start <= input.size && range.size <= input.size - range.start);
    REQUIRE(range.kind != RANGE_PART || range.size > 0);

    struct sender sender = {.host = strsep(&rest, "\n"), .has_effects = true};
    sender.origin = strsep(&rest, "\n");
    if (!refusal_of(&sender, 81))
        REQUIRE(strcasecmp(sender.origin, "http://localhost:81") == 0 ||
                strcasecmp(sender.origin, "http://127.0.0.1:81") == 0);

    char path[32];
    if (rest && url_to_path(rest, path, sizeof path))
        REQUIRE(strlen(path) <= strlen(rest));
}

static void try_command(struct bytes input)
{
    json_auto_t *command =
        json_loadb((const char *)input.data, input.size, JSON_DECODE_INT_AS_REAL, NULL);
    AUTO_FREE const char **attributes = attributes_from_command(command);
    for (const char **attribute = attributes; *attribute; attribute++)
        REQUIRE(**attribute && **attribute != '=');
    pnacl_event event;
    if (!event_from_command(command, &event))
        return;
    REQUIRE(event.kind != PNACL_EVENT_MESSAGE);
    if (event.kind == PNACL_EVENT_VIEW)
        REQUIRE(event.view.width <= 16384 && event.view.height <= 16384 && event.view.scale > 0);
    if (event.kind == PNACL_EVENT_KEY_DOWN)
        REQUIRE(is_printable(event.key.code));
    if (event.kind == PNACL_EVENT_GAMEPAD)
        REQUIRE(event.gamepad.index < 4 && event.gamepad.axis_count <= 16 &&
                is_printable(event.gamepad.name));
}

static void draw(uint32_t canvas[SIDE][SIDE], struct screen *screen)
{
    AUTO_FREE struct parcel *picture = screen_take_changes(screen);
    if (!picture)
        return;
    struct area area;
    memcpy(&area, picture->data + 4 * sizeof(uint32_t), sizeof area);
    REQUIRE(area.right <= SIDE && area.bottom <= SIDE);
    size_t row_size = (area.right - area.left) * sizeof(uint32_t);
    const uint8_t *row = picture->data + PICTURE_HEADER_SIZE;
    for (uint32_t y = area.top; y < area.bottom; y++, row += row_size)
        memcpy(&canvas[y][area.left], row, row_size);
}

// However many frames the page misses, it must end up with the last one.
static void try_frames(struct bytes input)
{
    uint32_t pixels[SIDE][SIDE] = {0}, canvas[SIDE][SIDE] = {0};
    pnacl_frame frame = {.pixels = (const uint8_t *)pixels, .width = SIDE, .height = SIDE};
    struct screen screen = {0};
    while (input.size > 0) {
        uint8_t choice = take_byte(&input);
        take_into(&input, &pixels[choice % SIDE][choice / SIDE % SIDE], sizeof(uint32_t));
        if (choice >= 0x40)
            screen_paint(&screen, &frame);
        if (choice >= 0xc0)
            draw(canvas, &screen);
    }
    screen_paint(&screen, &frame);
    draw(canvas, &screen);
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            REQUIRE(canvas[y][x] == canvas_pixel(pixels[y][x]));
    free(screen.pixels);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    try_page(input);
    try_request(input);
    try_command(input);
    try_frames(input);
    return 0;
}

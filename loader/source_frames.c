#include "loader/source_frames.h"

#include "pexe/debug_tail.h"

#include <limits.h>
#include <stdio.h>

struct search {
    struct debug_tail tail;
    struct debug_source_frame *frames;
    size_t count;
};

// The end of a long path says more than its start.
static void copy_path(char target[static DEBUG_TEXT_SIZE], const char *path)
{
    static const char cut[] = "...";
    size_t length = strnlen(path, PATH_MAX);
    if (length < DEBUG_TEXT_SIZE)
        snprintf(target, DEBUG_TEXT_SIZE, "%s", path);
    else
        snprintf(target, DEBUG_TEXT_SIZE, "%s%.*s", cut, (int)(DEBUG_TEXT_SIZE - sizeof cut),
                 path + length - (DEBUG_TEXT_SIZE - sizeof cut));
}

static void add_frame(struct search *search, struct debug_location location, bool is_inlined)
{
    if (search->count == DEBUG_SOURCE_FRAME_LIMIT)
        return;
    struct debug_scope scope = debug_scope_at(&search->tail, location.scope);
    struct debug_source_frame *frame = &search->frames[search->count++];
    *frame = (struct debug_source_frame){
        .line = location.line, .column = location.column, .is_inlined = is_inlined};
    snprintf(frame->function, sizeof frame->function, "%.*s", DEBUG_TEXT_SIZE - 1,
             debug_text_at(&search->tail, scope.name));
    copy_path(frame->file, debug_text_at(&search->tail, scope.file));
}

// Adds the frames of an instruction's location and of those that it was inlined at.
static void add_location(struct search *search, uint32_t index, bool is_inlined)
{
    while (index != 0 && search->count < DEBUG_SOURCE_FRAME_LIMIT) {
        struct debug_location location = debug_location_at(&search->tail, index);
        add_frame(search, location, is_inlined || location.caller != 0);
        index = location.caller;
    }
}

static void add_native_frame(struct search *search, const struct debug_native_frame *frame)
{
    for (size_t depth = DEBUG_PLACES_IN_A_FRAME - 1; depth > 0; depth--)
        add_location(search, debug_locate(&search->tail, frame->places[depth]), true);
    uint32_t location = debug_locate(&search->tail, frame->places[0]);
    if (location != 0) {
        add_location(search, location, false);
        return;
    }
    struct debug_function function = debug_function_at(&search->tail, frame->function);
    bool is_in_prologue = frame->places[0] != 0;
    add_frame(search,
              (struct debug_location){function.scope, .line = is_in_prologue ? function.line : 0},
              false);
}

size_t find_source_frames(struct bytes input,
                          struct debug_source_frame frames[static DEBUG_SOURCE_FRAME_LIMIT])
{
    struct debug_query query;
    struct search search = {.frames = frames};
    if (input.size < sizeof query ||
        !debug_tail_open(&search.tail,
                         (struct bytes){input.data + sizeof query, input.size - sizeof query}))
        return 0;
    memcpy(&query, input.data, sizeof query);
    for (size_t index = 0; index < query.count && index < DEBUG_NATIVE_FRAME_LIMIT; index++) {
        const struct debug_native_frame *frame = &query.frames[index];
        if (frame->function >= debug_count(&search.tail, DEBUG_FUNCTIONS))
            return 0;
        // A function that calls setjmp has a second frame, that of its wrapper, which has no
        // places. Under gdb no frame has any.
        bool is_wrapper = index > 0 && frame[-1].function == frame->function &&
                          frame[-1].places[0] && !frame->places[0];
        if (!is_wrapper)
            add_native_frame(&search, frame);
    }
    return search.count;
}

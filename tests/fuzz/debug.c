// A pexe's debug information, for the host that cuts it off and for the loader that searches it;
// and the same bytes as a unit's table of places, which the sandbox searches.
#include "base/memory.h"
#include "image/places.h"
#include "loader/source_frames.h"
#include "pexe/debug_tail.h"
#include "runtime/module/debug_tail.h"
#include "tests/fuzz/support/fuzz.h"

enum {
    PLACE_STEP = 7
};

static void search(struct bytes tail, struct bytes places)
{
    struct debug_query query = {.count = DEBUG_NATIVE_FRAME_LIMIT};
    for (uint32_t index = 0; index < DEBUG_NATIVE_FRAME_LIMIT; index++) {
        struct debug_native_frame *frame = &query.frames[index];
        frame->function = index;
        places_find(places, index * index * PLACE_STEP, frame->places);
        if (index % 2 == 0)
            frame->places[0] = index * PLACE_STEP;
    }
    AUTO_FREE uint8_t *input = allocate(sizeof query + tail.size, 1);
    memcpy(input, &query, sizeof query);
    memcpy(input + sizeof query, tail.data, tail.size);
    static struct debug_source_frame frames[DEBUG_SOURCE_FRAME_LIMIT];
    size_t count = find_source_frames((struct bytes){input, sizeof query + tail.size}, frames);
    for (size_t index = 0; index < count; index++)
        if (!memchr(frames[index].function, 0, DEBUG_TEXT_SIZE) ||
            !memchr(frames[index].file, 0, DEBUG_TEXT_SIZE))
            abort();
}

// The tables that only a translation for gdb reads.
static void read_variables(struct bytes bytes)
{
    struct debug_tail tail;
    if (!debug_tail_open(&tail, bytes))
        return;
    for (uint32_t index = 0; index < debug_count(&tail, DEBUG_FUNCTIONS); index++) {
        struct debug_function function = debug_function_at(&tail, index);
        if (function.variable_count > debug_count(&tail, DEBUG_VARIABLES))
            abort();
        debug_variable_at(&tail, function.first_variable + function.variable_count);
        debug_global_at(&tail, function.scope);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes head = {data, size}, tail = tail_cut_off(&head);
    if (head.size + tail.size != size)
        abort();
    if (tail.size > 0) {
        search(tail, head);
        read_variables(tail);
    }
    return 0;
}

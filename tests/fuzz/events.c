// The file of --events: whatever pnacl-run accepts, the library must accept too.
#include "programs/pnacl-run/script.h"
#include "runtime/instance/event_queue.h"
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct script script = {0};
    struct failure failure = {0};
    if (script_parse((const char *)data, size, size % 2, &script, &failure.error)) {
        uint32_t frame = 0;
        ARRAY_FOR_EACH (event, script.events) {
            REQUIRE(event->frame >= frame);
            frame = event->frame;
            REQUIRE(event->kind == PNACL_EVENT_MESSAGE ? event->message != NULL
                                                       : event_check(event, &failure));
        }
    } else {
        REQUIRE(is_printable(failure.error.message));
    }
    script_free(&script);
    return 0;
}

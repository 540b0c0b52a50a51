// Takes the input as an image file, and as the code in one: the host's checks, then the sandbox's,
// and all that either looks up in an image that it has accepted. No code in it is run.
#include "image/writer.h"
#include "runtime/module/code.h"
#include "runtime/module/image_file.h"

#include "tests/fuzz/support/sandbox_side.h"

#include "sandbox/code.h"
#include "tests/fuzz/support/forked_sandbox.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/host.h"

#include <string.h>

#define FUNCTIONS_TO_TRY 64

static struct bytes input;

static bool lies_in(struct bytes whole, const void *start, size_t size)
{
    uintptr_t offset = (uintptr_t)start - (uintptr_t)whole.data;
    return offset <= whole.size && size <= whole.size - offset;
}

static void decode_file(void)
{
    struct image_file file;
    enum image_file_state state = image_file_decode(input, &file, &(struct error){0});
    if (state != IMAGE_FILE_INVALID)
        REQUIRE(lies_in(input, file.input.data, file.input.size) && file.level <= 3);
    if (state == IMAGE_FILE_USABLE)
        REQUIRE(lies_in(input, file.code.data, file.code.size));
}

// As calls and backtraces do.
static void look_around_in_sandbox(void)
{
    struct bytes image = code_image()->bytes;
    for (uint32_t function = 0; function < FUNCTIONS_TO_TRY; function++) {
        struct callable callable;
        if (!code_find_callable(GUEST_FUNCTION_BASE + function * GUEST_FUNCTION_STRIDE, &callable))
            continue;
        REQUIRE(lies_in(image, callable.code, 1) && lies_in(image, (void *)callable.adapter, 1));
        struct checked_unit unit;
        if (code_find_routine((uintptr_t)callable.code, &unit, &(uint32_t){0}))
            REQUIRE(lies_in(image, unit.bytes, unit.header.size));
    }
}

static void read_all_of(const struct image *image)
{
    for (struct checked_unit unit = {0}; image_next_unit(image, &unit);)
        REQUIRE(lies_in(image->bytes, unit.unwind_table.data, unit.unwind_table.size) &&
                lies_in(image->bytes, unit.symbols, unit.symbol_count * sizeof *unit.symbols) &&
                lies_in(image->bytes, unit.fixups, unit.fixup_count * sizeof *unit.fixups));
    for (uint32_t function = 0; function < FUNCTIONS_TO_TRY; function++) {
        const char *name = image_function_name(image, function);
        REQUIRE(!name[0] || lies_in(image->bytes, name, strlen(name) + 1));
        REQUIRE(is_printable(code_function_name(image, function).text));
        REQUIRE(image_find_loop_entry(image, function, 1) < image->bytes.size);
    }
}

// The cache has the JIT's images merged.
static void read_and_merge(void)
{
    struct image sources[2];
    struct contents merged;
    struct error error;
    if (!image_open(&sources[0], input, &error))
        return;
    read_all_of(&sources[0]);
    sources[1] = sources[0];
    if (!image_may_grow(&sources[0]) || !image_merge(sources, COUNT_OF(sources), &merged, &error))
        return;
    REQUIRE(image_open(&sources[0], (struct bytes){merged.data, merged.size}, &error));
    read_all_of(&sources[0]);
    free(merged.data);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (struct bytes){data, size};
    decode_file();
    read_and_merge();
    pnacl_module *module = load_code(input);
    pnacl_instance_options options = {.size = sizeof options, .memory = 64 * (size_t)MIB};
    if (module)
        run_in_sandbox(module, &options, look_around_in_sandbox);
    pnacl_module_free(module);
    return 0;
}

// Takes the input as an image file, and as the code in one: the host's checks, then the sandbox's,
// and all that either looks up in an image that it has accepted. No code in it is run.
#include "runtime/module/code.h"
#include "runtime/module/image_file.h"

static struct function_name (*const name_for_host)(struct bytes, uint32_t) = code_function_name;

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
    struct bytes image = {(const uint8_t *)code_header(), input.size};
    for (const struct image_unit *unit = NULL; (unit = code_next_unit(unit));)
        REQUIRE(lies_in(image, unit, sizeof *unit) &&
                lies_in(image, code_bytes(unit->unwind_table).data, unit->unwind_table.size));
    for (uint32_t function = 0; function < FUNCTIONS_TO_TRY; function++) {
        const char *name = code_function_name(function);
        REQUIRE(!name[0] || lies_in(image, name, strlen(name) + 1));
        struct callable callable;
        if (!code_find_callable(GUEST_FUNCTION_BASE + function * GUEST_FUNCTION_STRIDE, &callable))
            continue;
        REQUIRE(lies_in(image, callable.code, 1) && lies_in(image, (void *)callable.adapter, 1));
        const struct image_unit *unit = code_find_unit((uintptr_t)callable.code, &(uint32_t){0});
        REQUIRE(!unit || lies_in(image, unit, sizeof *unit));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = (struct bytes){data, size};
    decode_file();
    for (uint32_t routine = 0; routine < FUNCTIONS_TO_TRY; routine++)
        REQUIRE(is_printable(name_for_host(input, routine).text));
    pnacl_module *module = load_code(input);
    pnacl_instance_options options = {.size = sizeof options, .memory = 64 * (size_t)MIB};
    if (module)
        run_in_sandbox(module, &options, look_around_in_sandbox);
    pnacl_module_free(module);
    return 0;
}

#include "tests/fuzz/support/host.h"

#include "image/stubs.h"
#include "protocol/cpu.h"
#include "protocol/guest.h"
#include "runtime/module/image_file.h"
#include "runtime/module/module.h"
#include "tests/fuzz/support/fuzz.h"

void check_error(const pnacl_error *error)
{
    REQUIRE(error->kind >= PNACL_ERROR_SYSTEM && error->kind <= PNACL_ERROR_BUSY);
    REQUIRE(is_printable(error->message));
}

pnacl_module *load_code(struct bytes code)
{
    struct image_file file = {.input = {(const uint8_t *)"PEXE", 4}, .code = code};
    struct contents encoded;
    REQUIRE(image_file_encode(&file, &encoded, &(struct error){0}));
    // That folder has no loader, so nothing is translated again.
    pnacl_module_options options = {
        .size = sizeof options, .is_image = true, .no_cache = true, .helper_folder = "/"};
    pnacl_error error;
    pnacl_module *module = pnacl_module_load(encoded.data, encoded.size, &options, &error);
    free(encoded.data);
    if (module)
        module->processors = 1; // so that neither side spins
    else
        check_error(&error);
    return module;
}

struct empty_image empty_image(uint32_t function_count)
{
    REQUIRE(function_count <= EMPTY_IMAGE_FUNCTIONS);
    struct empty_image image = {0};
    image.header = (struct image_header){
        .code_version = IMAGE_CODE_VERSION,
        .target = cpu_host_target(),
        .size = sizeof image,
        .entry = GUEST_FUNCTION_BASE,
        .function_count = function_count,
        .data_start = GUEST_FUNCTION_BASE + (function_count ? GUEST_PAGE_SIZE : 0),
        .data_end = GUEST_FUNCTION_BASE + (function_count ? GUEST_PAGE_SIZE : 0),
        .routines = {IMAGE_ROUTINE_TABLE_OFFSET,
                     function_count * (uint32_t)sizeof(struct image_routine)},
        .progress = {256, function_count * (uint32_t)sizeof(struct image_progress)},
        .thunks = 4096,
        .stubs = (uint32_t)sizeof image - EMPTY_IMAGE_FUNCTIONS * STUB_SIZE,
        .first_unit = sizeof image,
    };
    struct image_progress *progress = (void *)(image.bytes + image.header.progress.offset);
    for (uint32_t function = 0; function < function_count; function++)
        progress[function].instruction_count = 1 + 100 * function;
    return image;
}

pnacl_module *load_empty_module(void)
{
    struct empty_image image = empty_image(0);
    pnacl_module *module = load_code((struct bytes){image.bytes, sizeof image});
    REQUIRE(module);
    return module;
}

static void check_names(const char *const *names)
{
    for (; *names; names++)
        REQUIRE(is_printable(*names));
}

void finish_instance(pnacl_instance *instance)
{
    REQUIRE(instance);
    const pnacl_outcome *outcome = pnacl_instance_wait(instance, PNACL_FOREVER);
    REQUIRE(outcome->ending >= PNACL_EXITED && outcome->ending <= PNACL_REFUSED);
    REQUIRE(outcome->exit_status >= 0 && outcome->exit_status <= UINT8_MAX);
    REQUIRE((outcome->ending == PNACL_TRAPPED) == (outcome->trap != NULL));
    REQUIRE(is_printable(outcome->message));
    check_names(outcome->backtrace);
    check_names(outcome->missing_interfaces);
    pnacl_instance_free(instance);
}

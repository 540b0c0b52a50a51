#include "tests/fuzz/support/host.h"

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

pnacl_module *load_empty_module(void)
{
    struct image_header header = {.code_version = IMAGE_CODE_VERSION,
                                  .target = cpu_host_target(),
                                  .size = sizeof header,
                                  .data_start = GUEST_FUNCTION_BASE,
                                  .data_end = GUEST_FUNCTION_BASE};
    pnacl_module *module = load_code((struct bytes){(const uint8_t *)&header, sizeof header});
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

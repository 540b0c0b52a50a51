#include "tests/fuzz/support/application.h"

#include "protocol/guest.h"
#include "protocol/signature.h"
#include "tests/fuzz/support/folders.h"
#include "tests/fuzz/support/fuzz.h"
#include "tests/fuzz/support/host.h"

#include <string.h>

#define SHARED_SIZE 64

const struct application_function application_functions[] = {
    {"echo", "s(s)"}, {"fill", "v(wu)"}, {"nest", "i(r)"}, {"add", "d(ilfd)"}};

static pnacl_value argument_for(char type, void *shared, char *bytes, size_t size)
{
    if (type_is_buffer(type))
        return (pnacl_value){.buffer = {shared ? shared : bytes, shared ? SHARED_SIZE : size}};
    if (type == TYPE_STRING)
        return (pnacl_value){.string = "text"};
    return (pnacl_value){.pointer = shared};
}

// Half of the time, the guest chooses the signature.
static void call_export(pnacl_instance *instance, uint8_t choice, void *shared)
{
    const struct application_function *wanted = &application_functions[choice % 4];
    pnacl_error error;
    pnacl_function *function = pnacl_function_find(
        instance, wanted->name, choice & 4 ? wanted->signature : NULL, PNACL_FOREVER, &error);
    if (!function) {
        check_error(&error);
        return;
    }
    const char *signature = pnacl_function_signature(function);
    size_t count = strlen(signature) - strlen("v()"), size = choice & 8 ? GUEST_PAGE_SIZE : 3;
    char *bytes = calloc(size, 1);
    pnacl_value arguments[SIGNATURE_WORD_LIMIT], result;
    for (size_t index = 0; index < count; index++)
        arguments[index] = argument_for(signature[2 + index], shared, bytes, size);
    if (!pnacl_function_call(function, arguments, count, &result, PNACL_FOREVER, &error))
        check_error(&error);
    else if (signature[0] == TYPE_STRING)
        free((char *)result.string);
    free(bytes);
}

static const char *echo(const char *text)
{
    return text;
}

static void fill(void *output, size_t output_size, void *update, size_t update_size)
{
    memset(output, 'w', output_size);
    memset(update, 'u', update_size);
}

static int32_t nest(pnacl_instance *instance, const uint8_t *bytes, size_t size)
{
    call_export(instance, (uint8_t)size, NULL);
    return memchr(bytes, 1, size) != NULL;
}

static double add(int32_t small, int64_t large, float narrow, double wide)
{
    return (double)small + (double)large + narrow + wide;
}

pnacl_instance_options application_options(uint8_t choice)
{
    static const pnacl_host_function functions[] = {{"echo", "s(s)", (pnacl_code)echo, NULL},
                                                    {"fill", "v(wu)", (pnacl_code)fill, NULL},
                                                    {"nest", "i(hr)", (pnacl_code)nest, NULL},
                                                    {"add", "d(ilfd)", (pnacl_code)add, NULL}};
    pnacl_instance_options options = {
        .size = sizeof options,
        .memory = 16 * (size_t)MIB,
        .max_write = MIB,
        .max_threads = 4,
        .text_messages = choice & 4,
        .frames_folder = choice & 1 ? NULL : folders_open(),
        .last_frame_only = choice & 2,
        .host_functions = functions,
        .host_function_count = COUNT_OF(functions),
    };
    if (choice < 0xf0)
        folders_grant(&options);
    return options;
}

void application_run(pnacl_instance *instance, struct bytes *plan)
{
    void *shared = NULL;
    while (plan->size > 0) {
        uint8_t choice = take_byte(plan);
        if (choice < 0xc0) {
            call_export(instance, choice, shared);
        } else if (choice >= 0xf8) {
            pnacl_instance_finish(instance, PNACL_FOREVER, NULL);
        } else if (shared) {
            pnacl_shared_free(instance, shared, PNACL_FOREVER);
            shared = NULL;
        } else {
            shared = pnacl_shared_create(instance, SHARED_SIZE, PNACL_FOREVER, NULL);
        }
    }
}

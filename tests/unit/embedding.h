// What the tests of libpnacl share. make/test-host.mk builds the guests, and names the folder.
#pragma once

#include "base/common.h"
#include "runtime/pnacl.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define PATIENCE 300.0 // seconds; it only keeps a hang from stalling the suite
#define REAL_HELPERS BUILD_FOLDER "/libexec/pnacl"
#define GUEST(name) BUILD_FOLDER "/tests/host/" name ".image"

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define OPTIONS(...)                                                                               \
    (&(pnacl_instance_options){.size = sizeof(pnacl_instance_options), __VA_ARGS__})
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define assert_contains(text, part)                                                                \
    if (!strstr(text, part))                                                                       \
    fail_msg("'%s' lacks '%s'", text, part)

static pnacl_error error;

// For a call that is given &error.
static inline void *must(void *result)
{
    if (!result) {
        fail_msg("%s", error.message);
        abort();
    }
    return result;
}

static inline pnacl_module *load_image(const char *path, const char *helpers)
{
    pnacl_module_options options = {
        .size = sizeof options, .is_image = true, .helper_folder = helpers};
    return must(pnacl_module_load_file(path, &options, &error));
}

static inline const pnacl_outcome *outcome_of(pnacl_instance *instance)
{
    return must((void *)pnacl_instance_wait(instance, PATIENCE));
}

static inline pnacl_function *find(pnacl_instance *instance, const char *name,
                                   const char *signature)
{
    return must(pnacl_function_find(instance, name, signature, PATIENCE, &error));
}

// A guest's function as a C function of this type.
#define BIND(instance, name, signature, result, ...)                                               \
    ((result(*)(__VA_ARGS__))pnacl_function_pointer(find(instance, name, signature), PATIENCE,     \
                                                    NULL))

// The public functions that start from an instance and are about calls. runtime/calls/ does the
// work, and knows nothing of instances.
#include "runtime/calls/function.h"
#include "runtime/calls/region.h"
#include "runtime/instance/instance.h"

pnacl_function *pnacl_function_find(pnacl_instance *instance, const char *name,
                                    const char *signature, double seconds, pnacl_error *error)
{
    struct failure failure = {0};
    pnacl_function *function = function_find(&instance->calls, name, signature, seconds, &failure);
    if (!function)
        failure_export(&failure, error);
    return function;
}

void *pnacl_shared_create(pnacl_instance *instance, size_t size, double seconds, pnacl_error *error)
{
    struct failure failure = {0};
    void *buffer = shared_buffer_create(&instance->calls, size, seconds, &failure);
    if (!buffer)
        failure_export(&failure, error);
    return buffer;
}

uint32_t pnacl_shared_address(pnacl_instance *instance, const void *pointer)
{
    return region_address_of(&instance->calls, pointer, 1);
}

void pnacl_shared_free(pnacl_instance *instance, void *buffer, double seconds)
{
    shared_buffer_free(&instance->calls, buffer, seconds);
}

bool pnacl_instance_finish(pnacl_instance *instance, double seconds, pnacl_error *error)
{
    struct failure failure = {0};
    return calls_finish(&instance->calls, seconds, &failure) || failure_export(&failure, error);
}

#include "runtime/calls/function_pointer.h"

#include "runtime/calls/native.h"

#include <string.h>

struct thunk {
    struct thunk *next;
    pnacl_function *function;
    double seconds;
    ffi_closure *closure;
    void *code;
    ffi_cif interface;
    ffi_type *types[SIGNATURE_WORD_LIMIT];
};

static void remember_failure(pnacl_function *function, const pnacl_error *error)
{
    pthread_mutex_lock(&function->calls->lock);
    if (!function->has_failed)
        function->first_failure = *error;
    function->has_failed = true;
    pthread_mutex_unlock(&function->calls->lock);
}

static void enter_thunk(ffi_cif *interface, void *native_result, void **places, void *context)
{
    const struct thunk *thunk = context;
    const struct signature *signature = &thunk->function->signature;
    pnacl_value arguments[SIGNATURE_WORD_LIMIT], result;
    size_t count = 0, word = 0;
    for (const char *type = signature->parameters; *type; type++, count++, word++) {
        memcpy(&arguments[count], places[word], interface->arg_types[word]->size);
        if (type_is_buffer(*type))
            arguments[count].buffer.size = *(const size_t *)places[++word];
    }
    pnacl_error error;
    if (!pnacl_function_call(thunk->function, arguments, count, &result, thunk->seconds, &error))
        remember_failure(thunk->function, &error);
    if (signature->result == TYPE_I32)
        *(ffi_sarg *)native_result = result.i32;
    else if (signature->result != TYPE_VOID)
        memcpy(native_result, &result, interface->rtype->size);
}

static void free_thunk(struct thunk *thunk)
{
    if (thunk->closure)
        ffi_closure_free(thunk->closure);
    free(thunk);
}

static struct thunk *add_thunk(pnacl_function *function, double seconds)
{
    struct thunk *thunk = malloc(sizeof *thunk);
    if (!thunk)
        return NULL;
    *thunk = (struct thunk){.next = function->thunks, .function = function, .seconds = seconds};
    thunk->closure = ffi_closure_alloc(sizeof *thunk->closure, &thunk->code);
    if (thunk->closure && native_prepare(&thunk->interface, thunk->types, &function->signature) &&
        ffi_prep_closure_loc(thunk->closure, &thunk->interface, enter_thunk, thunk, thunk->code) ==
            FFI_OK)
        return function->thunks = thunk;
    free_thunk(thunk);
    return NULL;
}

pnacl_code pnacl_function_pointer(pnacl_function *function, double seconds, pnacl_error *error)
{
    pthread_mutex_lock(&function->calls->lock);
    struct thunk *thunk = function->thunks;
    while (thunk && thunk->seconds != seconds)
        thunk = thunk->next;
    if (!thunk)
        thunk = add_thunk(function, seconds);
    pthread_mutex_unlock(&function->calls->lock);
    if (thunk)
        return (pnacl_code)thunk->code;
    failure_export(&(struct failure){.error.message = "libffi cannot make a closure"}, error);
    return NULL;
}

bool pnacl_function_check(pnacl_function *function, pnacl_error *error)
{
    pthread_mutex_lock(&function->calls->lock);
    bool has_failed = function->has_failed;
    if (has_failed && error)
        *error = function->first_failure;
    function->has_failed = false;
    pthread_mutex_unlock(&function->calls->lock);
    return !has_failed;
}

void thunks_free(pnacl_function *function)
{
    for (struct thunk *thunk; (thunk = function->thunks);) {
        function->thunks = thunk->next;
        free_thunk(thunk);
    }
}

#include "runtime/api.h"

#include "base/shortage.h"

#include <errno.h>
#include <string.h>

const char *pnacl_version(void)
{
    return PNACL_VERSION;
}

void error_name_restrictions(struct error *error)
{
    if (error->cause != ENOMEM && error->cause != EAGAIN) // pthread_create gives the second
        return;
    struct memory_restrictions restrictions = memory_restrictions();
    if (restrictions.text[0])
        error_set(error, "%s (%s)", error->message, restrictions.text);
}

bool failure_export(const struct failure *failure, pnacl_error *error)
{
    if (!error)
        return false;
    struct error described = failure->error;
    error->kind = failure->kind && described.cause != ENOMEM ? failure->kind : PNACL_ERROR_SYSTEM;
    error_name_restrictions(&described);
    text_copy_printable(error->message, sizeof error->message, described.message,
                        sizeof described.message);
    return false;
}

bool options_import(void *options, size_t size, const void *given, struct failure *failure)
{
    memset(options, 0, size);
    if (!given)
        return true;
    size_t given_size = *(const size_t *)given;
    if (given_size < sizeof given_size)
        return MISUSE(failure, "the size field of the options is not set");
    // Ignoring an option of a later release could drop a limit.
    for (size_t offset = size; offset < given_size; offset++)
        if (((const uint8_t *)given)[offset])
            return MISUSE(failure, "an option needs a later libpnacl than " PNACL_VERSION);
    memcpy(options, given, given_size < size ? given_size : size);
    return true;
}

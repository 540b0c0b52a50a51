// Strips the metadata from old bitcode. What comes out must be old bitcode with none left to strip.
#include "pexe/old_bitcode.h"
#include "tests/fuzz/support/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct bytes file = {data, size};
    struct contents once, twice;
    if (!pexe_is_old_bitcode(file) || !pexe_strip_old_bitcode(file, &once, &error))
        return 0;
    struct bytes stripped = {once.data, once.size};
    if (!pexe_is_old_bitcode(stripped) || !pexe_strip_old_bitcode(stripped, &twice, &error) ||
        twice.size != once.size || memcmp(twice.data, once.data, once.size) != 0)
        abort();
    free(once.data);
    free(twice.data);
    return 0;
}

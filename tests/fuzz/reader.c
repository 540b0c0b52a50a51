// Reads and verifies a pexe, and decodes and prints whatever is accepted.
#include "pexe/print.h"
#include "tests/fuzz/support/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error error;
    struct pexe_module module;
    if (pexe_read((struct bytes){data, size}, &module, &error)) {
        FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){0});
        if (!nowhere)
            abort();
        pexe_print(&module, nowhere);
        fclose(nowhere);
    }
    pexe_free(&module);
    return 0;
}

#include "loader/input.h"

#include <sys/mman.h>

bool map_input(int descriptor, struct bytes *file, struct error *error)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    void *data = size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : "";
    if (size < 0 || data == MAP_FAILED)
        return FAIL_ERRNO(error, "cannot map the input");
    *file = (struct bytes){data, (size_t)size};
    return true;
}

bool load_input(int descriptor, struct pexe_module *module, struct error *error)
{
    struct bytes file;
    return map_input(descriptor, &file, error) && pexe_read(file, module, error);
}

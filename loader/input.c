#include "loader/input.h"

#include "protocol/debug.h"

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

bool consider_tail(int descriptor, enum loader_product product, struct program *program,
                   struct error *error)
{
    struct bytes file;
    if (!map_input(descriptor, &file, error))
        return false;
    size_t offset = debug_tail_offset(file);
    if (offset == 0 || product == LOADER_ASSEMBLY || product == LOADER_LOWERED_IR)
        return true;
    program_number_places(program);
    struct bytes tail = {file.data + offset, file.size - offset};
    if (product == LOADER_IMAGE_FOR_GDB && !debug_tail_open(&program->tail, tail))
        return FAIL(error, "its debug information is cut short, or of another release");
    return true;
}

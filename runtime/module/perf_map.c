#include "runtime/module/perf_map.h"

#include "runtime/module/code.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

static void write_units(FILE *map, uint64_t address, const struct image *image)
{
    for (struct checked_unit unit = {0}; image_next_unit(image, &unit);) {
        for (uint32_t index = 0; index < unit.symbol_count; index++) {
            struct image_symbol symbol = unit.symbols[index];
            struct function_name name = code_function_name(image, symbol.routine);
            fprintf(map, "%" PRIx64 " %" PRIx32 " %s\n", address + unit.offset + symbol.code.offset,
                    symbol.code.size, name.text);
        }
    }
}

// The folder is shared, so whatever has the name is replaced and never followed.
static FILE *create_map(pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", process);
    unlink(path);
    return fopen(path, "wxe");
}

void perf_map_write(pid_t process, uint64_t address, int code)
{
    struct stat status;
    if (fstat(code, &status) != 0)
        return;
    size_t size = (size_t)status.st_size;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, code, 0);
    if (bytes == MAP_FAILED)
        return;
    struct image image;
    bool is_sound = image_open(&image, (struct bytes){bytes, size}, &(struct error){0});
    FILE *map = is_sound ? create_map(process) : NULL;
    if (map) {
        write_units(map, address, &image);
        fclose(map);
    }
    munmap(bytes, size);
}

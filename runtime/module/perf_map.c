#include "runtime/module/perf_map.h"

#include "runtime/module/code.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

static void write_unit(FILE *map, uint64_t address, struct bytes code,
                       const struct image_unit *unit)
{
    struct image_symbol symbol;
    for (uint64_t at = 0; at < unit->symbols.size &&
                          code_read(code, unit->symbols.offset + at, &symbol, sizeof symbol);
         at += sizeof symbol) {
        struct function_name name = code_function_name(code, symbol.routine);
        fprintf(map, "%" PRIx64 " %" PRIx32 " %s\n", address + symbol.code.offset, symbol.code.size,
                name.text);
    }
}

static void write_units(FILE *map, uint64_t address, struct bytes code)
{
    struct image_header header = code_header_of(code);
    struct image_unit unit;
    code.size = header.size < code.size ? header.size : code.size;
    for (uint32_t at = header.first_unit; code_read(code, at, &unit, sizeof unit) &&
                                          unit.next > at && unit.symbols.size <= unit.next - at;
         at = unit.next)
        write_unit(map, address, code, &unit);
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
    void *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, code, 0);
    if (image == MAP_FAILED)
        return;
    FILE *map = create_map(process);
    if (map) {
        write_units(map, address, (struct bytes){image, size});
        fclose(map);
    }
    munmap(image, size);
}

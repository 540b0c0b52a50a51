#include "runtime/memory_file.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/mman.h>

#define FIXED_SIZE (F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL)

int memory_file_create(const char *name)
{
    return memfd_create(name, MFD_CLOEXEC | MFD_ALLOW_SEALING);
}

bool memory_file_freeze(int descriptor)
{
    return fcntl(descriptor, F_ADD_SEALS, FIXED_SIZE | F_SEAL_FUTURE_WRITE) == 0;
}

int memory_file_from(const char *name, struct bytes bytes)
{
    AUTO_CLOSE int file = memory_file_create(name);
    if (file < 0 || !write_all(file, bytes.data, bytes.size) || !memory_file_freeze(file) ||
        lseek(file, 0, SEEK_SET) != 0)
        return -1;
    return take_descriptor(&file);
}

int memory_file_of_size(const char *name, size_t size)
{
    AUTO_CLOSE int file = memory_file_create(name);
    if (file < 0 || ftruncate(file, (off_t)size) != 0 || fcntl(file, F_ADD_SEALS, FIXED_SIZE) != 0)
        return -1;
    return take_descriptor(&file);
}

void *memory_file_share(const char *name, size_t size, int *descriptor)
{
    AUTO_CLOSE int file = memory_file_of_size(name, size);
    if (file < 0)
        return NULL;
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        return NULL;
    *descriptor = take_descriptor(&file);
    return memory;
}

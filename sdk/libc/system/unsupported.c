// What a pexe cannot do, but programs expect to link with.
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

static _Thread_local bool has_loading_error;

pid_t fork(void)
{
    errno = ENOSYS;
    return -1;
}

void *dlopen(const char *path, int flags)
{
    (void)path, (void)flags;
    has_loading_error = true;
    return NULL;
}

void *dlsym(void *library, const char *name)
{
    (void)library, (void)name;
    has_loading_error = true;
    return NULL;
}

int dlclose(void *library)
{
    (void)library;
    has_loading_error = true;
    return -1;
}

int dladdr(const void *address, Dl_info *information)
{
    (void)address, (void)information;
    return 0;
}

char *dlerror(void)
{
    bool had_error = has_loading_error;
    has_loading_error = false;
    return had_error ? "a pexe cannot load libraries" : NULL;
}

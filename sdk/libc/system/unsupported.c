// What a pexe cannot do, but programs expect to link with.
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local bool has_loading_error;

pid_t fork(void)
{
    errno = ENOSYS;
    return -1;
}

// With no command, it asks whether there is a shell.
weak int system(const char *command)
{
    return command ? fork() : 0;
}

weak FILE *popen(const char *command, const char *mode)
{
    (void)command, (void)mode;
    errno = ENOSYS;
    return NULL;
}

weak int posix_spawn(pid_t *process, const char *path, const posix_spawn_file_actions_t *actions,
                     const posix_spawnattr_t *attributes, char *const arguments[],
                     char *const environment[])
{
    (void)process, (void)path, (void)actions, (void)attributes, (void)arguments, (void)environment;
    return ENOSYS;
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

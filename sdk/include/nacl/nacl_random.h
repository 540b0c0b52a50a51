/* Random bytes by the old SDK's names, which libc++ looks for. Each returns an errno. */
#pragma once

#include <errno.h>
#include <sys/random.h>

static __inline int nacl_secure_random_init(void)
{
    return 0;
}

static __inline int nacl_secure_random(void *buffer, size_t size, size_t *written)
{
    ssize_t count = getrandom(buffer, size, 0);
    if (count < 0)
        return errno;
    *written = (size_t)count;
    return 0;
}

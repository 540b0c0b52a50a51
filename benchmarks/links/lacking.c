// CPython was configured for today's C library. That of release 0.1.0 lacks these, which the
// benchmark never calls.
#include <stdlib.h>

#define LACKING(name)                                                                              \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

LACKING(sem_open)
LACKING(sem_close)
LACKING(sem_unlink)
LACKING(shm_open)
LACKING(shm_unlink)

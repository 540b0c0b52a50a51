// The guest is an ordinary user, who owns what the host's user owns. All else belongs to root.
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <system_calls.h>

static const char users[] = "root:x:0:0:root:/:\nnobody:x:65534:65534:nobody:/:\n";
static const char groups[] = "root:x:0:\nnogroup:x:65534:\n";

// libc.mk has musl open /etc/passwd and /etc/group with this. A granted file comes first.
FILE *__open_user_table(const char *path, const char *mode);
FILE *__open_user_table(const char *path, const char *mode)
{
    int saved = errno;
    FILE *table = fopen(path, mode);
    if (table)
        return table;
    errno = saved;
    const char *text = strcmp(path, "/etc/passwd") == 0 ? users : groups;
    return fmemopen((void *)text, strlen(text), "r");
}

// musl asks the name service for whoever is not in the table. The answer is "not found".
FILE *__nscd_query(int32_t request, const char *key, int32_t *header, size_t size, int *swap);
FILE *__nscd_query(int32_t request, const char *key, int32_t *header, size_t size, int *swap)
{
    (void)request, (void)key;
    memset(header, 0, size);
    *swap = 0;
    return fmemopen((void *)users, 1, "r");
}

char *getlogin(void)
{
    return getenv("LOGNAME") ?: "nobody";
}

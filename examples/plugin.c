// A plug-in for plugin-server.c. It answers in capitals, and has two bugs.
#include <ctype.h>
#include <pnacl_guest.h>
#include <string.h>

PNACL_IMPORT(void, note, (const char *text), "v(s)");

static const char *handle(char *request)
{
    static volatile unsigned turns;
    if (strcmp(request, "crash") == 0)
        __builtin_trap();
    while (strcmp(request, "hang") == 0)
        turns++;
    if (!request[0])
        note("an empty request");
    for (char *letter = request; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    return request;
}
PNACL_EXPORT(handle, "s(s)");

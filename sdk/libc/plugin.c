// What pnacl_guest.h declares, over the IRT's interface for calls.
#include <errno.h>
#include <irt.h>
#include <pnacl_guest.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    IMPORT_LAZILY = 1,
    STATUS_UNUSABLE = 125
};

struct calls {
    int (*publish)(const char *name, const char *signature, pnacl_code function);
    int (*import)(const char *name, const char *signature, unsigned flags, pnacl_code *function);
    int (*serve)(void);
};

// The linker makes this list from its --export options. A null name ends it.
extern const struct linked_export {
    const char *name, *signature;
    pnacl_code function;
} __pnacl_linked_exports[] __attribute__((__weak__));

// The linker calls this in place of a main that the program lacks.
int __pnacl_main(void);

static bool find_calls(struct calls *calls)
{
    return nacl_interface_query("pnacl-irt-calls-0.1", calls, sizeof *calls) == sizeof *calls;
}

int pnacl_export(const char *name, const char *signature, pnacl_code function)
{
    struct calls calls;
    return find_calls(&calls) ? calls.publish(name, signature, function) : ENOSYS;
}

int pnacl_import(const char *name, const char *signature, pnacl_code *function)
{
    struct calls calls;
    return find_calls(&calls) ? calls.import(name, signature, 0, function) : ENOSYS;
}

static void require(int error, const char *name, const char *signature)
{
    if (!error)
        return;
    const char *cause = error == EINVAL   ? "that is not a valid signature"
                        : error == EEXIST ? "the name is exported twice"
                                          : strerror(error);
    // Without printf, a small plug-in stays small.
    const char *parts[] = {"cannot link ", name, " as ", signature, ": ", cause, "\n"};
    for (size_t index = 0; index < sizeof parts / sizeof *parts; index++)
        fputs(parts[index], stderr);
    _Exit(STATUS_UNUSABLE);
}

void pnacl_must_export(const char *name, const char *signature, pnacl_code function)
{
    require(pnacl_export(name, signature, function), name, signature);
}

pnacl_code pnacl_must_import(const char *name, const char *signature)
{
    struct calls calls;
    pnacl_code function = NULL;
    require(find_calls(&calls) ? calls.import(name, signature, IMPORT_LAZILY, &function) : ENOSYS,
            name, signature);
    return function;
}

__attribute__((constructor(101))) static void publish_linked_exports(void)
{
    for (const struct linked_export *row = __pnacl_linked_exports; row && row->name; row++)
        pnacl_must_export(row->name, row->signature, row->function);
}

int pnacl_serve(void)
{
    struct calls calls;
    return find_calls(&calls) ? calls.serve() : ENOSYS;
}

int __pnacl_main(void)
{
    if (pnacl_serve() == 0)
        return 0;
    fputs("this pexe is a plug-in, with no main: call a function with pnacl-run --invoke\n",
          stderr);
    return STATUS_UNUSABLE;
}

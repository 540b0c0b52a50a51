/* Calls between a pexe and the application that embeds it with libpnacl.
 *
 *     int add(int a, int b) { return a + b; }
 *     PNACL_EXPORT(add, "i(ii)");
 *
 *     PNACL_IMPORT(void, log_line, (const char *text), "v(s)");
 *
 * A signature is "RESULT(PARAMETERS)", with a letter for each:
 *
 *     v  no result            i  32 bits    l  64 bits    f  float    d  double
 *     s  a string; null is allowed except as an argument to the host
 *     p  a bare pointer, for exports only
 *     r, w, u  a pointer and a size_t: bytes for the callee to read, to write, or to update
 *
 * Strings and buffers from the host last until the function returns. A string that a host function
 * returns lasts until the thread gets another. A string that an export returns is copied, not
 * freed.
 *
 * A program with exports needs no main. If it has one, that must call pnacl_serve. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef void (*pnacl_code)(void);

/* These return 0 or an errno, which is ENOSYS if the runtime or the host takes no calls. */

/* EEXIST if the name is taken, and EINVAL for a bad signature. */
int pnacl_export(const char *name, const char *signature, pnacl_code function);

/* Gives a pointer, to be cast to its real type. ENOENT if the host has no function of that name,
 * and EINVAL if it has another signature. */
int pnacl_import(const char *name, const char *signature, pnacl_code *function);

/* Answers the host's calls on this thread, until the host calls pnacl_instance_finish. */
int pnacl_serve(void);

/* For the macros. They end the program if they fail. The import is looked up at its first call. */
void pnacl_must_export(const char *name, const char *signature, pnacl_code function);
pnacl_code pnacl_must_import(const char *name, const char *signature);

#ifdef __cplusplus
}
#endif

/* These are for file scope, and take effect before the program's own constructors run. */

#define PNACL_EXPORT(function, signature)                                                          \
    __attribute__((constructor(101))) static void pnacl_export_##function(void)                    \
    {                                                                                              \
        pnacl_must_export(#function, signature, (pnacl_code)(function));                           \
    }                                                                                              \
    struct pnacl_takes_a_semicolon

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define PNACL_IMPORT(result, name, parameters, signature)                                          \
    static result(*name) parameters;                                                               \
    __attribute__((constructor(101))) static void pnacl_import_##name(void)                        \
    {                                                                                              \
        name = (result(*) parameters)pnacl_must_import(#name, signature);                          \
    }                                                                                              \
    struct pnacl_takes_a_semicolon
/* NOLINTEND(bugprone-macro-parentheses) */

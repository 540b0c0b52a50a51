/* Coroutines: functions with their own stacks, which can stop in any call and go on later.
 *
 *     static int count(void *argument)
 *     {
 *         for (int i = 0; i < 3; i++)
 *             pnacl_coroutine_yield(&i);
 *         return 0;
 *     }
 *
 *     pnacl_coroutine *counter = pnacl_coroutine_create(count, NULL, 0);
 *     for (void *value = NULL; pnacl_coroutine_resume(counter, &value);)
 *         printf("%d\n", *(int *)value);
 *     pnacl_coroutine_destroy(counter);
 *
 * Misuse, and overflowing a coroutine's stack, end the program with a message. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pnacl_coroutine pnacl_coroutine;

/* The body starts at the first resume. A stack size of 0 means 256 KiB. Returns null, with errno
 * set, if there is not enough memory. */
pnacl_coroutine *pnacl_coroutine_create(int (*body)(void *argument), void *argument,
                                        size_t stack_size);

/* Runs the coroutine on this thread until it yields (true) or has finished (false). Unless `value`
 * is null, *value is what the pending yield returns, and becomes what the next one gives. */
bool pnacl_coroutine_resume(pnacl_coroutine *coroutine, void **value);

/* Goes back to whoever resumed the current coroutine. */
void *pnacl_coroutine_yield(void *value);

/* Null outside any coroutine. */
pnacl_coroutine *pnacl_coroutine_current(void);

/* What the body returned. It must have finished. */
int pnacl_coroutine_result(const pnacl_coroutine *coroutine);

/* Takes null, or a coroutine that is not running. The C++ objects on its stack are not destroyed.
 */
void pnacl_coroutine_destroy(pnacl_coroutine *coroutine);

#ifdef __cplusplus
}
#endif

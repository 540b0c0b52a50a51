// The block that _start is given: a finalizer, envc, argc, argv, envp and the auxiliary vector.
#include "irt/descriptors.h"
#include "irt/interface.h"
#include "irt/timekeeper.h"
#include "sandbox/code.h"
#include "sandbox/control.h"

#include <string.h>

#define AUXILIARY_QUERY 32 // AT_SYSINFO

// Lists `count` strings and a null, and moves `*string` past them.
static uint32_t *list_strings(uint32_t *word, uint32_t count, uint32_t *string)
{
    for (; count > 0; count--) {
        *word++ = *string;
        *string += (uint32_t)strlen((const char *)(uintptr_t)*string) + 1;
    }
    return word + 1;
}

void irt_start_guest(void)
{
    const struct sandbox_settings *settings = control_settings();
    if (settings->pepper.player & PLAYER_VIRTUAL_TIME)
        timekeeper_start();
    struct bytes strings = control_strings();
    uint32_t string = guest_stack_push(strings.data, strings.size);

    size_t words = 3 + (settings->argument_count + 1) + (settings->environment_count + 1) + 4;
    uint32_t block = guest_stack_push(NULL, words * sizeof(uint32_t));
    uint32_t *word = (uint32_t *)(uintptr_t)block + 1;
    *word++ = settings->environment_count;
    *word++ = settings->argument_count;
    word = list_strings(word, settings->argument_count, &string);
    word = list_strings(word, settings->environment_count, &string);
    *word++ = AUXILIARY_QUERY;
    *word = irt_function_pointer(irt_query);

    if (settings->pepper.flags & PEPPER_PAGE) // or what it prints early would be taken for packets
        descriptors_take_streams();
    GUEST_CALL(code_image()->header.entry, slot_i32(block));
    end_with_exit(0);
}

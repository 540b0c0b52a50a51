#pragma once

#include <stddef.h>

extern size_t __main_stack_size;

// Calls `body` on the stack that main is to have.
typedef void main_thread_body(void *argument);
void __start_main_thread(main_thread_body *body, void *argument);

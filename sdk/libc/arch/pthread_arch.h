// The thread pointer is the address of struct pthread. Thread-local variables lie below it.
#pragma once

__attribute__((const)) void *__read_thread_pointer(void) __asm__("llvm.nacl.read.tp");

#define __get_tp() __read_thread_pointer()

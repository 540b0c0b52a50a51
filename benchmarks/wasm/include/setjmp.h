// WASI's C library has no setjmp. Lua needs it only to raise errors, and the workload raises none.
#ifndef BENCHMARKS_WASM_INCLUDE_SETJMP_H
#define BENCHMARKS_WASM_INCLUDE_SETJMP_H

typedef int jmp_buf[1];

#define setjmp(buffer) 0
#define longjmp(buffer, value) __builtin_trap()

#endif

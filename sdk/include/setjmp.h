/* In a pexe setjmp is an intrinsic that cannot be wrapped, so its relatives are defined by it. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

typedef struct __jmp_buf_tag {
    unsigned long long __state[128]; /* the ABI's 1024 bytes */
    unsigned long long __signal_mask;
    int __has_signal_mask;
} jmp_buf[1], sigjmp_buf[1];

__attribute__((__returns_twice__)) int setjmp(jmp_buf);
__attribute__((__noreturn__)) void longjmp(jmp_buf, int);
__attribute__((__noreturn__)) void _longjmp(jmp_buf, int);
/* Under its own name the passes would make it a plain longjmp. */
__attribute__((__noreturn__)) void siglongjmp(sigjmp_buf, int) __asm__("__siglongjmp");
struct __jmp_buf_tag *__save_signal_mask(sigjmp_buf, int);

#define setjmp setjmp
#define _setjmp setjmp
#define sigsetjmp(buffer, saves_mask) setjmp(__save_signal_mask(buffer, saves_mask))

#ifdef __cplusplus
}
#endif

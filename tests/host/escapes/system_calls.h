// System calls with no library, on x86-64 and x86-32.
#pragma once

#include <sys/syscall.h>

#define X32_GETPID 0x40000027

// In the 32-bit table this is getpid, and in the 64-bit one writev. The filters allow both.
#define ALLOWED_IN_BOTH_TABLES 20

#define CALL(name, ...) call((const long[7]){SYS_##name, __VA_ARGS__})

#ifdef __x86_64__

static inline long call(const long words[static 7])
{
    register long fourth __asm__("r10") = words[4], fifth __asm__("r8") = words[5],
                         sixth __asm__("r9") = words[6];
    long result = words[0];
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(words[1]), "S"(words[2]), "d"(words[3]), "r"(fourth), "r"(fifth),
                       "r"(sixth)
                     : "rcx", "r11", "memory");
    return result;
}

static inline long call_with_64_bits(long number)
{
    return call((const long[7]){number, -1});
}

static inline long call_through_other_table(long number)
{
    __asm__ volatile("int $0x80" : "+a"(number) : : "memory");
    return number;
}

#else

// The sixth argument goes in %ebp, which cannot be named as an operand.
static inline long call(const long words[static 7])
{
    long result = (long)words;
    __asm__ volatile("push %%ebp; mov 24(%%eax), %%ebp; mov (%%eax), %%eax; int $0x80; pop %%ebp"
                     : "+a"(result)
                     : "b"(words[1]), "c"(words[2]), "d"(words[3]), "S"(words[4]), "D"(words[5])
                     : "memory");
    return result;
}

// A far return to the segment 0x33 switches to 64-bit mode, and a second one switches back.
static inline long call_with_64_bits(long number)
{
    __asm__ volatile("   push %%cs; call 1f; jmp 3f\n"
                     "1: push $0x33; call 2f\n"
                     "   .code64; syscall; lretl; .code32\n"
                     "2: lret\n"
                     "3:"
                     : "+a"(number)
                     : "D"(-1)
                     : "ecx", "memory");
    return number;
}

#define call_through_other_table call_with_64_bits

#endif

// What translated code and the sandbox agree on: the guest's address space, the state of a thread,
// and the calls between them. A change here needs a new IMAGE_CODE_VERSION.
#pragma once

#include <stdint.h>

// A guest address is the same address in the sandbox. The first and the last GUEST_PAGE_SIZE bytes
// of guest memory are never mapped. On 64-bit targets neither is anything from there up to
// GUEST_GUARD_END. So a small constant may be added to an address after it is widened, and an
// address plus a length cannot reach the sandbox's own memory.
#define GUEST_PAGE_SIZE 0x10000U
#define GUEST_GUARD_END (UINT64_C(16) << 30)

// On 32-bit targets addresses wrap at this size, and a guard after it is unmapped.
#define GUEST_32_BIT_MEMORY_SIZE 0x40000000U
#define GUEST_32_BIT_GUARD_SIZE 0x200000U

// LLVM cannot probe the stack on ARMv7, so each native stack there has a guard of this size, and
// the translator refuses a frame of more than half of it.
#define GUEST_ARMV7_STACK_GUARD_SIZE 0x200000U

// A function pointer is a base plus GUEST_FUNCTION_STRIDE times an index, in a range that is never
// mapped. The globals start after it.
#define GUEST_FUNCTION_STRIDE 8U
#define GUEST_IRT_FUNCTION_BASE 0x10000U // the IRT's functions
#define GUEST_FUNCTION_BASE 0x20000U     // the pexe's own

#define GUEST_STACK_ALIGNMENT 16U

enum trap_kind {
    TRAP_DIVISION_BY_ZERO,
    TRAP_DIVISION_OVERFLOW,
    TRAP_UNREACHABLE,
    TRAP_ABORT, // llvm.trap
    TRAP_MEMORY_ACCESS,
    TRAP_MISALIGNED_ATOMIC,
    TRAP_STACK_OVERFLOW,
    TRAP_BAD_CALL,
    TRAP_BAD_LONGJMP,
    TRAP_KIND_COUNT
};

// One argument or result of a call whose signature is known only at run time. The bytes past the
// value are zero, so a reader that expects another type gets the same bits on every target.
union guest_slot {
    uint32_t i32;
    uint64_t i64;
    float f32;
    double f64;
    _Alignas(16) uint8_t vector[16];
};

// Each signature has one of these in the image. It calls `code` with as many arguments as that
// takes, zero past `count`, and fills all of `result`.
typedef void guest_adapter(const void *code, const union guest_slot *arguments, uint32_t count,
                           union guest_slot *result);

// The native frame of a function that calls setjmp begins with this. Such a function is a wrapper
// around a body that can be entered again at any of its setjmp calls, so translated code never
// returns twice.
struct guest_resumable {
    uint64_t token; // set by the sandbox: never zero, and unique among all threads' frames
    uint32_t site;  // zero on the first entry; longjmp sets it from the jmp_buf
    uint32_t value; // what setjmp returns on a later entry
};

// setjmp writes this at the start of a jmp_buf. The body traps on a site it has not passed.
struct guest_jump_buffer {
    uint64_t token;
    uint32_t site;
};

// Helpers: the arithmetic that LLVM leaves to libgcc. A target's helpers are its support calls
// from SUPPORT_FIRST_HELPER on, in this order.
#define SUPPORT_ARMV7_HELPERS(X)                                                                   \
    X(__aeabi_idiv)                                                                                \
    X(__aeabi_uidiv)                                                                               \
    X(__aeabi_idivmod)                                                                             \
    X(__aeabi_uidivmod)                                                                            \
    X(__aeabi_ldivmod)                                                                             \
    X(__aeabi_uldivmod)                                                                            \
    X(__aeabi_l2d)                                                                                 \
    X(__aeabi_ul2d)                                                                                \
    X(__aeabi_l2f)                                                                                 \
    X(__aeabi_ul2f)                                                                                \
    X(__aeabi_d2lz)                                                                                \
    X(__aeabi_d2ulz)                                                                               \
    X(__aeabi_f2lz)                                                                                \
    X(__aeabi_f2ulz)
#define SUPPORT_X86_32_HELPERS(X)                                                                  \
    X(__divdi3)                                                                                    \
    X(__udivdi3)                                                                                   \
    X(__moddi3)                                                                                    \
    X(__umoddi3)
#define SUPPORT_HELPER_LIMIT 14

// Support calls: the functions of the sandbox that translated code calls, in the C convention.
enum support_call {
    // _Noreturn void (enum trap_kind)
    SUPPORT_TRAP,
    // void (uint32_t pointer, const union guest_slot *arguments, uint32_t count, union guest_slot
    // *result) An indirect call to the IRT, to a function of another signature, or to no function.
    SUPPORT_CALL,
    // void (struct guest_resumable *frame, void (*body)(struct guest_resumable *))
    // Calls the body, and again after each longjmp to the frame, until it returns.
    SUPPORT_RUN_RESUMABLE,
    // _Noreturn void (uint32_t jump_buffer, uint32_t value)
    // Traps unless the token is that of a live frame of this thread, and the site is not zero.
    SUPPORT_LONGJMP,
    // The C library's own.
    SUPPORT_MEMMOVE,
    SUPPORT_MEMSET,
    // The same, but these follow the convention of routines: see translator/convention.h.
    SUPPORT_FMOD,
    SUPPORT_FMODF,
    // Reached from a stub with the routine's number in %r11d or w17, and the arguments of a call
    // to it in place. Waits for the JIT, then jumps to the routine.
    SUPPORT_COMPILE,
    // Not in the C convention: see protocol/heat.h.
    SUPPORT_REPORT_HEAT,
    SUPPORT_FIRST_HELPER,
    SUPPORT_CALL_COUNT = SUPPORT_FIRST_HELPER + SUPPORT_HELPER_LIMIT
};

// Translated code finds this through %gs on x86-64, %fs on x86-32, x28 on AArch64 and TPIDRURW on
// ARMv7. The layout is the same on all of them.
struct guest_thread_state {
    uint32_t stack_pointer;  // the guest stack grows down; always GUEST_STACK_ALIGNMENT-aligned
    uint32_t stack_limit;    // moving the pointer below this traps
    uint32_t thread_pointer; // llvm.nacl.read.tp
    uint32_t callee;         // hands a function pointer to the routine that makes a SUPPORT_CALL
    int32_t work_left;       // until the next report of heat: see protocol/heat.h
    uint32_t reserved;
    uint64_t hand_over; // the address of the struct hand_over that a loop entry reads
    uint64_t calls[SUPPORT_CALL_COUNT];
};

// How to define a function that a guest can call.
//
// A guest may call any function pointer with any arguments, so they reach the IRT as an array of
// untyped slots. IRT_FUNCTION lets the function be written with ordinary C parameters:
//
//     static IRT_FUNCTION(int, seek, uint32_t file, int64_t offset, guest_address result)
//     {
//         ...
//     }
//
// This defines `seek` as an irt_function, for the table of an interface. It reads each slot as the
// type of its parameter, runs the body, which the compiler inlines, and puts the result in a slot.
//
// A parameter or a result is a bool, a 32-bit or 64-bit integer, an enum, a float or a double, and
// the result may be void. Any other type is a compile error. The width must be the guest's: its
// size_t and long have 32 bits, so write uint32_t and int32_t for them. Parameters at the end that
// the body does not use can be left out.
#pragma once

#include "protocol/guest.h"

#include <stdbool.h>

// A pointer that the guest passed, which is still to be checked: see sandbox/memory.h.
typedef uint32_t guest_address;

#define IRT_ARGUMENT_LIMIT 16

// There are always IRT_ARGUMENT_LIMIT arguments, zero past those that the guest passed. The
// function has at least 64 KiB of native stack.
typedef union guest_slot irt_function(const union guest_slot *arguments);

static inline union guest_slot slot_i32(uint32_t value)
{
    union guest_slot slot = {.vector = {0}};
    slot.i32 = value;
    return slot;
}

static inline union guest_slot slot_signed_i32(int32_t value)
{
    return slot_i32((uint32_t)value);
}

static inline union guest_slot slot_i64(uint64_t value)
{
    union guest_slot slot = {.vector = {0}};
    slot.i64 = value;
    return slot;
}

static inline union guest_slot slot_signed_i64(int64_t value)
{
    return slot_i64((uint64_t)value);
}

static inline union guest_slot slot_f32(float value)
{
    union guest_slot slot = {.vector = {0}};
    slot.f32 = value;
    return slot;
}

static inline union guest_slot slot_f64(double value)
{
    union guest_slot slot = {.vector = {0}};
    slot.f64 = value;
    return slot;
}

#define IRT_FUNCTION(result, name, ...)                                                            \
    irt_function name;                                                                             \
    static inline result name##_body(PARAMETER_LIST(__VA_ARGS__));                                 \
    union guest_slot name(const union guest_slot *slots)                                           \
    {                                                                                              \
        (void)slots;                                                                               \
        return SLOT_OF(                                                                            \
            RESULT_OR_ZERO(result, name##_body(EACH_SLOT(SLOT_AS, slots, __VA_ARGS__))));          \
    }                                                                                              \
    static inline result name##_body(PARAMETER_LIST(__VA_ARGS__))

// The parts of IRT_FUNCTION follow. irt/pepper/function.h uses them too, with more types.

// A slot that holds the value.
#define SLOT_OF(value)                                                                             \
    _Generic((value),                                                                              \
        bool: slot_i32,                                                                            \
        uint32_t: slot_i32,                                                                        \
        int32_t: slot_signed_i32,                                                                  \
        uint64_t: slot_i64,                                                                        \
        int64_t: slot_signed_i64,                                                                  \
        float: slot_f32,                                                                           \
        double: slot_f64)(value)

// The value of the call, or 0 after the call if its type is void.
#define RESULT_OR_ZERO(type, call)                                                                 \
    __builtin_choose_expr(__builtin_types_compatible_p(type, void), (call, 0), call)

// The slot's value, as the type of a parameter such as `int64_t offset`. The preprocessor cannot
// split that into a type and a name. So _Generic is given the type of a function with that one
// parameter, which is the same whatever the name.
#define SLOT_AS(slot, parameter) _Generic((void (*)(parameter))0, NUMBER_CASES(slot))

// clang-format off
#define NUMBER_CASES(slot)                                                                         \
    void (*)(bool): (slot).i32 != 0,                                                               \
    void (*)(uint32_t): (slot).i32,                                                                \
    void (*)(int32_t): (int32_t)(slot).i32,                                                        \
    void (*)(uint64_t): (slot).i64,                                                                \
    void (*)(int64_t): (int64_t)(slot).i64,                                                        \
    void (*)(float): (slot).f32,                                                                   \
    void (*)(double): (slot).f64
// clang-format on

// Gives `convert(slots[0], first parameter), convert(slots[1], second parameter)` and so on, for up
// to ten parameters. A macro cannot call itself, so each position has its own.
#define EACH_SLOT(convert, slots, ...) __VA_OPT__(FROM_SLOT_0(convert, slots, __VA_ARGS__))
#define FROM_SLOT_0(c, s, p, ...) c((s)[0], p) __VA_OPT__(, FROM_SLOT_1(c, s, __VA_ARGS__))
#define FROM_SLOT_1(c, s, p, ...) c((s)[1], p) __VA_OPT__(, FROM_SLOT_2(c, s, __VA_ARGS__))
#define FROM_SLOT_2(c, s, p, ...) c((s)[2], p) __VA_OPT__(, FROM_SLOT_3(c, s, __VA_ARGS__))
#define FROM_SLOT_3(c, s, p, ...) c((s)[3], p) __VA_OPT__(, FROM_SLOT_4(c, s, __VA_ARGS__))
#define FROM_SLOT_4(c, s, p, ...) c((s)[4], p) __VA_OPT__(, FROM_SLOT_5(c, s, __VA_ARGS__))
#define FROM_SLOT_5(c, s, p, ...) c((s)[5], p) __VA_OPT__(, FROM_SLOT_6(c, s, __VA_ARGS__))
#define FROM_SLOT_6(c, s, p, ...) c((s)[6], p) __VA_OPT__(, FROM_SLOT_7(c, s, __VA_ARGS__))
#define FROM_SLOT_7(c, s, p, ...) c((s)[7], p) __VA_OPT__(, FROM_SLOT_8(c, s, __VA_ARGS__))
#define FROM_SLOT_8(c, s, p, ...) c((s)[8], p) __VA_OPT__(, FROM_SLOT_9(c, s, __VA_ARGS__))
#define FROM_SLOT_9(c, s, p) c((s)[9], p)

// The parameters, or `void` if there are none.
#define PARAMETER_LIST(...) VOID_UNLESS_##__VA_OPT__(PARAMETERS) __VA_ARGS__
#define VOID_UNLESS_ void
#define VOID_UNLESS_PARAMETERS

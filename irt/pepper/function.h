// How to define a function of a Pepper interface.
//
// PEPPER_FUNCTION is IRT_FUNCTION with Pepper's types, and it holds the Pepper lock while the body
// runs. Pepper's `PP_Var Get(PP_Var array, uint32_t index)` is written as
//
//     static PEPPER_FUNCTION(struct value, get_item, struct array *array, uint32_t index)
//
// In a pexe, a structure that is passed by value arrives as its address, and a structure that is
// returned is stored at the address in an extra first argument. The macro hides both.
//
//     Pepper's type                 Ours
//     PP_Var                        struct value: borrowed as a parameter, given away as a result
//     PP_Var of one type            struct string *, struct array * and so on; null for another
//     type PP_Resource of one class      struct image *, struct loop * and so on; null for another
//     class PP_Resource of any class      struct object * as a parameter, pp_resource as a result
//     PP_CompletionCallback         struct pp_callback; see also PEPPER_OPERATION in completion.h
//     PP_ArrayOutput                struct pp_array_output
//     const PP_Point *, PP_Size *   struct pp_point, struct pp_size; a bad pointer traps
//     any other pointer             guest_address
#pragma once

#include "irt/pepper/heap.h"
#include "irt/pepper/var.h"

#include <string.h>

// The classes of resource that a parameter can have. The class of `struct NAME` is NAME_class.
// clang-format off
#define RESOURCE_CLASSES(X, slot)                                                                  \
    X(slot, audio)                                                                                 \
    X(slot, audio_config)                                                                          \
    X(slot, file_io)                                                                               \
    X(slot, file_ref)                                                                              \
    X(slot, file_system)                                                                           \
    X(slot, graphics)                                                                              \
    X(slot, graphics_3d)                                                                           \
    X(slot, image)                                                                                 \
    X(slot, input_event)                                                                           \
    X(slot, loop)                                                                                  \
    X(slot, url_loader)                                                                            \
    X(slot, url_request)                                                                           \
    X(slot, url_response)                                                                          \
    X(slot, view)
// clang-format on

#define DECLARE_RESOURCE_CLASS(unused, name)                                                       \
    struct name;                                                                                   \
    extern const struct object_class name##_class;
RESOURCE_CLASSES(DECLARE_RESOURCE_CLASS, )

#define PEPPER_FUNCTION(type, name, ...)                                                           \
    irt_function name;                                                                             \
    static inline type name##_body(PARAMETER_LIST(__VA_ARGS__));                                   \
    union guest_slot name(const union guest_slot *slots)                                           \
    {                                                                                              \
        HOLD_LOCK;                                                                                 \
        __auto_type result = RESULT_OR_ZERO(                                                       \
            type,                                                                                  \
            name##_body(EACH_SLOT(PEPPER_SLOT_AS, slots + HIDDEN_SLOTS(type), __VA_ARGS__)));      \
        return RETURNER_OF(result)(slots, &result, sizeof result);                                 \
    }                                                                                              \
    static inline type name##_body(PARAMETER_LIST(__VA_ARGS__))

// The parts of PEPPER_FUNCTION follow. SLOT_AS in sandbox/irt_function.h explains the _Generic.

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
// clang-format off
#define PEPPER_SLOT_AS(slot, parameter)                                                            \
    _Generic((void (*)(parameter))0,                                                               \
        void (*)(struct value): var_read((slot).i32),                                              \
        VAR_CASE(slot, string, VAR_STRING),                                                        \
        VAR_CASE(slot, buffer, VAR_BUFFER),                                                        \
        VAR_CASE(slot, array, VAR_ARRAY),                                                          \
        VAR_CASE(slot, dictionary, VAR_DICTIONARY),                                                \
        VAR_CASE(slot, resource_var, VAR_RESOURCE),                                                \
        STRUCTURE_CASE(slot, pp_callback),                                                         \
        STRUCTURE_CASE(slot, pp_array_output),                                                     \
        STRUCTURE_CASE(slot, pp_point),                                                            \
        STRUCTURE_CASE(slot, pp_float_point),                                                      \
        STRUCTURE_CASE(slot, pp_size),                                                             \
        void (*)(struct object *): resource_find((slot).i32),                                      \
        RESOURCE_CLASSES(RESOURCE_CASE, slot)                                                      \
        NUMBER_CASES(slot))

#define VAR_CASE(slot, name, type) void (*)(struct name *): var_object((slot).i32, type)
#define RESOURCE_CASE(slot, name) void (*)(struct name *): object_find((slot).i32, &name##_class),
#define STRUCTURE_CASE(slot, name)                                                                 \
    void (*)(struct name):                                                                         \
        *(struct name *)copy_from_guest((slot).i32, &(struct name){0}, sizeof(struct name))

// How many slots come before the parameters, in a function that returns this type.
#define HIDDEN_SLOTS(type)                                                                         \
    _Generic((type *)0,                                                                            \
        struct value *: 1,                                                                         \
        struct pp_point *: 1,                                                                      \
        struct pp_float_point *: 1,                                                                \
        struct pp_touch_point *: 1,                                                                \
        default: 0)

#define RETURNER_OF(result)                                                                        \
    _Generic(result,                                                                               \
        struct value: return_value,                                                                \
        struct pp_point: return_structure,                                                         \
        struct pp_float_point: return_structure,                                                   \
        struct pp_touch_point: return_structure,                                                   \
        bool: return_number,                                                                       \
        uint32_t: return_number,                                                                   \
        int32_t: return_number,                                                                    \
        float: return_number,                                                                      \
        double: return_number)
// clang-format on
// NOLINTEND(bugprone-macro-parentheses)

static inline union guest_slot return_value(const union guest_slot *slots,
                                            const struct value *value, size_t size)
{
    (void)size;
    var_give(slots[0].i32, *value);
    return slot_i32(0);
}

static inline union guest_slot return_structure(const union guest_slot *slots,
                                                const void *structure, size_t size)
{
    copy_to_guest(slots[0].i32, structure, size);
    return slot_i32(0);
}

// Every target is little-endian, so a number of any size starts at the slot's first byte.
static inline union guest_slot return_number(const union guest_slot *slots, const void *number,
                                             size_t size)
{
    (void)slots;
    union guest_slot slot = slot_i32(0);
    memcpy(&slot, number, size);
    return slot;
}

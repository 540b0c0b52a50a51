// What a program that was compiled with -fsanitize=undefined calls when a check fails. clang passes
// a constant description of the check, and the values that it was about.
//
// A check's handler prints one line, the first time that it fails, and the program goes on. Its
// twin, whose name ends in _abort, then traps, so that the runtime adds a backtrace.
#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define REPORTED UINT32_MAX // in place of a column

struct position {
    const char *file;
    uint32_t line, column;
};

enum {
    FLOATING_TYPE = 1
};

struct type {
    uint16_t kind;
    // For a floating type, its width. For an integer, the logarithm of that, and then a sign bit.
    uint16_t layout;
    char name[]; // in quotes
};

// A number of up to 32 bits, or else the address of one.
typedef uintptr_t operand;

// Every description begins with a position, and most go on with types.
struct check {
    struct position position;
    const struct type *type, *other_type;
};

static unsigned width_of(const struct type *type)
{
    return type->kind == FLOATING_TYPE ? type->layout : 1U << (type->layout >> 1);
}

static bool is_signed(const struct type *type)
{
    return type->layout & 1;
}

static __int128 integer_of(const struct type *type, operand value)
{
    unsigned width = width_of(type), spare = 128 - width;
    unsigned __int128 bits = 0;
    memcpy(&bits, width <= 32 ? &value : (const void *)value, width <= 32 ? 4 : width / 8);
    bits <<= spare;
    return is_signed(type) ? (__int128)bits >> spare : (__int128)(bits >> spare);
}

static double real_of(const struct type *type, operand value)
{
    if (width_of(type) == 64)
        return *(const double *)value;
    union {
        operand bits;
        float single;
    } number = {value};
    return number.single;
}

struct numeral {
    char text[40];
};

static struct numeral show(const struct type *type, operand value)
{
    struct numeral numeral = {"a number"};
    if (type->kind == FLOATING_TYPE) {
        if (width_of(type) == 32 || width_of(type) == 64)
            snprintf(numeral.text, sizeof numeral.text, "%g", real_of(type, value));
        return numeral;
    }
    __int128 number = integer_of(type, value);
    if (number == (int64_t)number)
        snprintf(numeral.text, sizeof numeral.text, "%lld", (long long)number);
    else if (number == (uint64_t)number)
        snprintf(numeral.text, sizeof numeral.text, "%llu", (unsigned long long)number);
    else
        snprintf(numeral.text, sizeof numeral.text, "0x%llx%016llx",
                 (unsigned long long)(number >> 64), (unsigned long long)number);
    return numeral;
}

// It does not use stderr, whose lock the program may hold.
__attribute__((format(printf, 2, 3))) static void report(struct position *position,
                                                         const char *format, ...)
{
    uint32_t column = __atomic_exchange_n(&position->column, REPORTED, __ATOMIC_RELAXED);
    if (column == REPORTED)
        return;
    int saved = errno;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "%s:%u:%u: runtime error: %s\n",
            position->file ? position->file : "<unknown>", position->line, column, text);
    const char *options = getenv("UBSAN_OPTIONS");
    if (options && strstr(options, "halt_on_error=1"))
        __builtin_trap();
    errno = saved;
}

static void report_overflow(struct check *check, operand left, char operation, operand right)
{
    report(&check->position, "%s integer overflow: %s %c %s does not fit in %s",
           is_signed(check->type) ? "signed" : "unsigned", show(check->type, left).text, operation,
           show(check->type, right).text, check->type->name);
}

static void add_overflow(struct check *check, operand left, operand right)
{
    report_overflow(check, left, '+', right);
}

static void sub_overflow(struct check *check, operand left, operand right)
{
    report_overflow(check, left, '-', right);
}

static void mul_overflow(struct check *check, operand left, operand right)
{
    report_overflow(check, left, '*', right);
}

static void divrem_overflow(struct check *check, operand left, operand right)
{
    if (check->type->kind != FLOATING_TYPE && integer_of(check->type, right) != 0)
        report_overflow(check, left, '/', right);
    else
        report(&check->position, "division by zero");
}

static void negate_overflow(struct check *check, operand value)
{
    report(&check->position, "%s integer overflow: the negation of %s does not fit in %s",
           is_signed(check->type) ? "signed" : "unsigned", show(check->type, value).text,
           check->type->name);
}

static void shift_out_of_bounds(struct check *check, operand left, operand right)
{
    __int128 count = integer_of(check->other_type, right);
    struct numeral value = show(check->type, left), exponent = show(check->other_type, right);
    if (count < 0)
        report(&check->position, "shift exponent %s is negative", exponent.text);
    else if (count >= width_of(check->type))
        report(&check->position, "shift exponent %s is too large for the %u bits of %s",
               exponent.text, width_of(check->type), check->type->name);
    else if (integer_of(check->type, left) < 0)
        report(&check->position, "left shift of negative value %s", value.text);
    else
        report(&check->position, "left shift of %s by %s does not fit in %s", value.text,
               exponent.text, check->type->name);
}

static void out_of_bounds(struct check *check, operand index)
{
    report(&check->position, "index %s out of bounds for type %s",
           show(check->other_type, index).text, check->type->name);
}

static void vla_bound_not_positive(struct check *check, operand length)
{
    report(&check->position, "variable length array has the length %s, which is not positive",
           show(check->type, length).text);
}

static void float_cast_overflow(struct check *check, operand value)
{
    report(&check->position, "%s is outside the range of %s", show(check->type, value).text,
           check->other_type->name);
}

static void load_invalid_value(struct check *check, operand value)
{
    report(&check->position, "load of value %s, which is not valid for type %s",
           show(check->type, value).text, check->type->name);
}

static void implicit_conversion(struct check *check, operand from, operand to)
{
    report(&check->position, "implicit conversion from %s to %s changed %s into %s",
           check->type->name, check->other_type->name, show(check->type, from).text,
           show(check->other_type, to).text);
}

struct access_check {
    struct position position;
    const struct type *type;
    uint8_t alignment_bits, kind;
};

static void type_mismatch_v1(struct access_check *check, operand address)
{
    static const char *const kinds[] = {
        "load of",
        "store to",
        "reference binding to",
        "member access within",
        "member call on",
        "constructor call on",
        "downcast of",
        "downcast of",
        "upcast of",
        "cast to virtual base of",
        "_Nonnull binding to",
        "dynamic operation on",
    };
    const char *kind = check->kind < COUNT_OF(kinds) ? kinds[check->kind] : "use of";
    unsigned alignment = 1U << check->alignment_bits;
    if (address == 0)
        report(&check->position, "%s null pointer of type %s", kind, check->type->name);
    else if (address % alignment != 0)
        report(&check->position, "%s misaligned address %p: %s needs an alignment of %u", kind,
               (void *)address, check->type->name, alignment);
    else
        report(&check->position, "%s address %p, where %s does not fit", kind, (void *)address,
               check->type->name);
}

static void alignment_assumption(struct position *position, operand address, operand alignment,
                                 operand offset)
{
    report(position, "misaligned address %p was assumed to have an alignment of %u",
           (void *)(address - offset), (unsigned)alignment);
}

static void pointer_overflow(struct position *position, operand base, operand result)
{
    if (base == 0)
        report(position, "applying offset %d to null pointer", (int)result);
    else
        report(position, "pointer overflow: arithmetic on %p gave %p", (void *)base,
               (void *)result);
}

struct builtin_check {
    struct position position;
    uint8_t kind;
};

static void invalid_builtin(struct builtin_check *check)
{
    static const char *const builtins[] = {"ctz", "clz", "assume"};
    report(&check->position, "passing zero to __builtin_%s",
           check->kind < COUNT_OF(builtins) ? builtins[check->kind] : "?");
}

struct argument_check {
    struct position position, declaration;
    int number;
};

static void nonnull_arg(struct argument_check *check)
{
    report(&check->position, "null pointer passed as argument %d, which must not be null",
           check->number);
}

static void nonnull_return_v1(struct position *declaration, struct position *position)
{
    (void)declaration;
    report(position, "null pointer returned from a function that must not return one");
}

#define PROVIDE(name, function, parameters, ...)                                                   \
    void __ubsan_handle_##name parameters;                                                         \
    void __ubsan_handle_##name parameters                                                          \
    {                                                                                              \
        function(__VA_ARGS__);                                                                     \
    }                                                                                              \
    void __ubsan_handle_##name##_abort parameters;                                                 \
    void __ubsan_handle_##name##_abort parameters                                                  \
    {                                                                                              \
        function(__VA_ARGS__);                                                                     \
        __builtin_trap();                                                                          \
    }
#define PROVIDE_0(name) PROVIDE(name, name, (void *check), check)
#define PROVIDE_1(name) PROVIDE(name, name, (void *check, operand a), check, a)
#define PROVIDE_2(name) PROVIDE(name, name, (void *check, operand a, operand b), check, a, b)

PROVIDE_0(invalid_builtin)
PROVIDE_0(nonnull_arg)
PROVIDE_1(float_cast_overflow)
PROVIDE_1(load_invalid_value)
PROVIDE_1(negate_overflow)
PROVIDE_1(out_of_bounds)
PROVIDE_1(type_mismatch_v1)
PROVIDE_1(vla_bound_not_positive)
PROVIDE_2(add_overflow)
PROVIDE_2(divrem_overflow)
PROVIDE_2(implicit_conversion)
PROVIDE_2(mul_overflow)
PROVIDE_2(pointer_overflow)
PROVIDE_2(shift_out_of_bounds)
PROVIDE_2(sub_overflow)
PROVIDE(alignment_assumption, alignment_assumption, (void *check, operand a, operand b, operand c),
        check, a, b, c)
PROVIDE(nonnull_return_v1, nonnull_return_v1, (void *check, void *position), check, position)
PROVIDE(nullability_return_v1, nonnull_return_v1, (void *check, void *position), check, position)
PROVIDE(nullability_arg, nonnull_arg, (void *check), check)
PROVIDE(local_out_of_bounds, report, (void), &(struct position){0}, "access out of bounds")

// A program cannot go on after these two.

void __ubsan_handle_builtin_unreachable(struct position *position);
void __ubsan_handle_builtin_unreachable(struct position *position)
{
    report(position, "execution reached a point that was declared unreachable");
    __builtin_trap();
}

void __ubsan_handle_missing_return(struct position *position);
void __ubsan_handle_missing_return(struct position *position)
{
    report(position, "execution reached the end of a function without returning a value");
    __builtin_trap();
}

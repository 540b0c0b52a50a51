// Most numbers in text are short. If a number's digits and its power of ten are both exact as
// doubles, one division or multiplication rounds it correctly (Clinger, 1990). musl reads all
// others.
#include <ctype.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

enum {
    MOST_DIGITS = 15, // 10^15 is less than 2^53
    LARGEST_POWER = 22
};

double __read_any_double(const char *restrict text, char **restrict end);

static const double powers[LARGEST_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

// Appends digits to a number, and returns how many. With over 19 in all, it may have wrapped.
static size_t read_digits(const char **next, uint64_t *number)
{
    const char *first = *next;
    for (; isdigit(**next); ++*next)
        *number = *number * 10 + (uint64_t)(**next - '0');
    return (size_t)(*next - first);
}

static bool read_minus(const char **next)
{
    bool is_minus = **next == '-';
    if (is_minus || **next == '+')
        ++*next;
    return is_minus;
}

static bool read_short_double(const char **next, double *value)
{
    bool is_negative = read_minus(next);
    uint64_t digits = 0, exponent = 0;
    size_t whole_count = read_digits(next, &digits), fraction_count = 0;
    if (**next == '.') {
        ++*next;
        fraction_count = read_digits(next, &digits);
    }
    size_t count = whole_count + fraction_count;
    if (count == 0 || count > MOST_DIGITS || **next == 'x' || **next == 'X')
        return false;

    int power = -(int)fraction_count;
    if (**next == 'e' || **next == 'E') {
        ++*next;
        bool is_small = read_minus(next);
        count = read_digits(next, &exponent);
        if (count == 0 || count > 3)
            return false;
        power += is_small ? -(int)exponent : (int)exponent;
    }
    if (abs(power) > LARGEST_POWER)
        return false;
    double exact = (double)(int64_t)digits;
    double size = power < 0 ? exact / powers[-power] : exact * powers[power];
    *value = is_negative ? -size : size;
    return true;
}

double strtod(const char *restrict text, char **restrict end)
{
    const char *next = text;
    while (isspace(*next))
        next++;
    double value;
    if (!read_short_double(&next, &value))
        return __read_any_double(text, end);
    if (end)
        *end = (char *)next;
    return value;
}

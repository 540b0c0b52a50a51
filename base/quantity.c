#include "base/quantity.h"

#include "base/common.h"

#include <string.h>
#include <strings.h>

// Digits with an optional fraction. Unlike strtod, it takes no sign and ignores the locale.
static bool parse_decimal(const char **text, double *value)
{
    const char *cursor = *text;
    double digits = 0, divisor = 1;
    bool has_digit = false, in_fraction = false;
    for (;; cursor++) {
        if (*cursor >= '0' && *cursor <= '9') {
            digits = 10 * digits + (*cursor - '0');
            divisor *= in_fraction ? 10 : 1;
            has_digit = true;
        } else if (*cursor == '.' && !in_fraction) {
            in_fraction = true;
        } else {
            break;
        }
    }
    *value = digits / divisor;
    *text = cursor;
    return has_digit && *value < 0x1p63;
}

bool parse_size(const char *text, uint64_t *size)
{
    static const char prefixes[] = "kmgt";
    double value;
    if (!parse_decimal(&text, &value))
        return false;
    const char *prefix = text[0] ? strchr(prefixes, text[0] | 0x20) : NULL;
    if (prefix) {
        value *= (double)(UINT64_C(1024) << 10 * (prefix - prefixes));
        text += text[1] == 'i' ? 2 : 1;
    }
    if ((text[0] && strcasecmp(text, "b") != 0) || value >= 0x1p63)
        return false;
    *size = (uint64_t)value;
    return true;
}

bool parse_count(const char *text, uint32_t *count)
{
    double value;
    if (strchr(text, '.') || !parse_decimal(&text, &value) || text[0] || value < 1 ||
        value > UINT32_MAX)
        return false;
    *count = (uint32_t)value;
    return true;
}

bool parse_duration(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
    if (!parse_decimal(&text, seconds))
        return false;
    for (size_t index = 0; index < COUNT_OF(units); index++) {
        if (strcmp(text, units[index].name) == 0) {
            *seconds *= units[index].seconds;
            return *seconds > 0;
        }
    }
    return false;
}

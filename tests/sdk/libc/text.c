#include "check.h"

#include <complex.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <wchar.h>

enum {
    PAGE = 65536
};

static int sign(int value)
{
    return (value > 0) - (value < 0);
}

static int plain_compare(const char *left, const char *right, size_t limit, int stops_at_zero)
{
    for (size_t i = 0; i < limit; i++)
        if (left[i] != right[i] || (stops_at_zero && !left[i]))
            return sign((unsigned char)left[i] - (unsigned char)right[i]);
    return 0;
}

static const char *plain_find(const char *text, char character, size_t limit, int wants_last)
{
    const char *found = NULL;
    for (size_t i = 0; i < limit && (wants_last || !found); i++)
        if (text[i] == character)
            found = text + i;
    return found;
}

// Gives the end of a page that has none after it.
static char *guarded_end(void)
{
    char *pages = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(pages != MAP_FAILED && mprotect(pages + PAGE, PAGE, PROT_NONE) == 0);
    return pages + PAGE;
}

CASE(string_functions_agree_with_plain_loops)
{
    static const char letters[] = "a\x01\x80\xff"; // these trip word-at-a-time tricks
    char *left_end = guarded_end(), *right_end = guarded_end();
    uint32_t seed = 1;
    for (int round = 0; round < 100000; round++) {
        size_t length = next_random(&seed) % 40, limit = next_random(&seed) % (length + 2);
        char *left = left_end - length - 1 - next_random(&seed) % 10;
        char *right = right_end - length - 1 - next_random(&seed) % 10;
        for (size_t i = 0; i < length; i++)
            left[i] = letters[next_random(&seed) % 4];
        left[length] = 0;
        CHECK(stpcpy(right, left) == right + length);
        if (length)
            right[next_random(&seed) % length] = letters[next_random(&seed) % 5];
        char wanted = letters[next_random(&seed) % 5];

        CHECK(strlen(left) == length);
        CHECK(strchr(left, wanted) == plain_find(left, wanted, length + 1, 0));
        CHECK(strrchr(left, wanted) == plain_find(left, wanted, length + 1, 1));
        CHECK(memchr(left, wanted, limit) == plain_find(left, wanted, limit, 0));
        CHECK(memchr(left, 0, SIZE_MAX) == left + length);
        CHECK(sign(memcmp(left, right, limit)) == plain_compare(left, right, limit, 0));
        CHECK(sign(strcmp(left, right)) == plain_compare(left, right, SIZE_MAX, 1));
        CHECK(sign(strncmp(left, right, limit)) == plain_compare(left, right, limit, 1));
    }
}

static int compare_first_bytes(const void *left, const void *right)
{
    return *(const uint8_t *)left - *(const uint8_t *)right;
}

CASE(qsort_is_stable_at_any_width)
{
    static uint8_t elements[1000 * 40];
    uint32_t seed = 2;
    for (size_t width = 3; width <= 40; width++) {
        size_t count = next_random(&seed) % 1000;
        for (size_t i = 0; i < count; i++) {
            elements[i * width] = next_random(&seed) % 16;
            elements[i * width + width - 2] = i >> 8;
            elements[i * width + width - 1] = i & 255;
        }
        qsort(elements, count, width, compare_first_bytes);
        for (uint8_t *at = elements + width; at < elements + count * width; at += width)
            CHECK((at - width)[0] < at[0] ||
                  ((at - width)[0] == at[0] && memcmp(at - 2, at + width - 2, 2) < 0));
    }
}

CASE(numbers_print_and_parse)
{
    char text[100];
    snprintf(text, sizeof text, "%lld %.17g %Lg %zu %ls", -(1LL << 60), 0.1, 2.5L, sizeof(long),
             L"wide");
    CHECK_TEXT(text, "-1152921504606846976 0.10000000000000001 2.5 4 wide");
    CHECK(strtod("0.10000000000000001", NULL) == 0.1);
    CHECK(strtoull("18446744073709551615", NULL, 10) == UINT64_MAX);
}

// strtod has a short way of its own, and strtold, which gives the same type, does not.
CASE(short_numbers_parse_as_long_ones_do)
{
    static const char letters[] = "00112233445566778899999..e-+x E";
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char text[24] = "", *end, *long_end;
        for (int i = rand_r(&seed) % 23; i-- > 0;)
            text[i] = letters[(size_t)rand_r(&seed) % (sizeof letters - 1)];
        double value = strtod(text, &end), expected = (double)strtold(text, &long_end);
        CHECK(value == expected && signbit(value) == signbit(expected) && end == long_end);
    }
}

CASE(pieces_of_each_short_length_print_whole)
{
    for (int length = 0; length <= 10; length++) {
        char text[16];
        CHECK(snprintf(text, sizeof text, "%.*s|", length, "abcdefghij") == length + 1);
        CHECK(strncmp(text, "abcdefghij", (size_t)length) == 0);
        CHECK_TEXT(text + length, "|");
    }
}

struct triple {
    double first;
    char second;
    long long third;
};

__attribute__((noinline)) static double add_mixed(int first, ...)
{
    va_list rest;
    va_start(rest, first);
    struct triple triple = va_arg(rest, struct triple);
    double last = va_arg(rest, double);
    va_end(rest);
    return first + triple.first + triple.second + (double)triple.third + last;
}

CASE(structures_pass_as_variable_arguments)
{
    CHECK(add_mixed(1, (struct triple){20, 3, 400}, 0.5) == 424.5);
}

CASE(libm_computes)
{
    static volatile double two = 2, half = 0.5;
    CHECK(sqrt(two) == 1.4142135623730951 && isnan(sqrt(-two)));
    CHECK(pow(two, 10 * half) == 32 && exp(log(two)) == 2);
    CHECK(sin(half) == 0.479425538604203 && cos(half) == 0.8775825618903728);
    CHECK(floor(-half) == -1 && ceil(half) == 1 && round(half) == 1 && rint(half) == 0);
    CHECK(fmod(7, two) == 1 && fma(two, two, half) == 4.5 && floorf((float)half) == 0);
}

CASE(complex_numbers_keep_infinities)
{
    static volatile double one = 1, zero = 0, huge = 1e300;
    CHECK(CMPLX(one, 2) * CMPLX(3, 4) == CMPLX(-5, 10));
    CHECK(CMPLX(-5, 10) / CMPLX(one, 2) == CMPLX(3, 4));
    CHECK(CMPLX(huge, huge) / CMPLX(huge, huge) == 1);
    CHECK(isinf(creal(CMPLX(one / zero, NAN) * CMPLX(one, one))));
    CHECK(isinf(creal(CMPLX(one, one) / CMPLX(zero, zero))));
    CHECK(CMPLX(one, one) / CMPLX(one / zero, NAN) == 0);
}

CASE(a_locale_of_another_character_set_is_refused)
{
    CHECK_TEXT(setlocale(LC_ALL, "en_US.UTF-8"), "en_US.UTF-8");
    CHECK(setlocale(LC_CTYPE, "de_DE.utf8@euro") && setlocale(LC_CTYPE, "de_DE"));
    CHECK(!setlocale(LC_CTYPE, "en_US.iso88591") && !setlocale(LC_ALL, "ja_JP.eucJP"));
    CHECK(!newlocale(LC_ALL_MASK, "ru_RU.KOI8-R", NULL) && errno == ENOENT);
    setenv("LC_ALL", "en_US.ISO-8859-1", 1);
    CHECK(!setlocale(LC_ALL, "") && !newlocale(LC_CTYPE_MASK, "", NULL));
    CHECK(newlocale(LC_NUMERIC_MASK, "C", NULL));
    CHECK_TEXT(setlocale(LC_CTYPE, NULL), "de_DE");
}

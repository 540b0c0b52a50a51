// The quick scans of Pepper's text must pass nothing that base/text.h would refuse or escape.
#include "base/text.h"
#include "irt/pepper/text.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

#define TEXT_SIZE 48

static void check_text(const char *text, size_t size)
{
    size_t plain = 0, valid = 0;
    while (valid < size) {
        uint32_t character;
        size_t length = utf8_decode(text + valid, size - valid, &character);
        if (length == 0)
            break;
        bool is_plain = character_is_printable(character) && character != '"' && character != '\\';
        if (plain == valid && is_plain)
            plain += length;
        valid += length;
    }
    assert_int_equal(utf8_length(text, size), valid);
    size_t found = plain_length(text, valid);
    assert_true(found <= plain && is_utf8(text, found));
    assert_true(found == plain || (uint8_t)text[found] >= 0x80);
}

// Every start of up to three bytes, with a fourth that continues it or not.
static void agrees_on_every_character(void **state)
{
    (void)state;
    char text[TEXT_SIZE];
    for (uint32_t bytes = 0; bytes < 1 << 24; bytes++) {
        uint8_t first = (uint8_t)(bytes >> 16), third = (uint8_t)bytes;
        bool is_continuation = (third & 0xc0) == 0x80;
        if (third != 'a' && !(first >= 0xe0 && is_continuation) && third != 0x80)
            continue;
        memset(text, 'a', sizeof text);
        char *start = text + bytes % 19;
        memcpy(start, (uint8_t[]){first, (uint8_t)(bytes >> 8), third}, 3);
        check_text(text, sizeof text);
        start[3] = '\x80';
        if (first >= 0xf0)
            check_text(text, sizeof text);
    }
}

static void agrees_on_random_text(void **state)
{
    (void)state;
    static const char *const pieces[] = {"a", "a", "a", "é", "世", "😀", "aaaaaaaaaaaaaaa"};
    static const char damage[] = "\x80\x80\xbf\xc3\xe4\xf0\"\n";
    unsigned seed = 1;
    for (int round = 0; round < 200000; round++) {
        char text[2 * TEXT_SIZE], *end = text;
        while (end < text + TEXT_SIZE)
            end = stpcpy(end, pieces[(size_t)rand_r(&seed) % COUNT_OF(pieces)]);
        text[rand_r(&seed) % (2 * TEXT_SIZE)] = damage[(size_t)rand_r(&seed) % sizeof damage];
        check_text(text, (size_t)rand_r(&seed) % TEXT_SIZE);
    }
}

static void passes_text_in_any_script(void **state)
{
    (void)state;
    const char *text = "Καλημέρα, こんにちは, नमस्ते, مرحبا, 안녕, 😀";
    assert_int_equal(plain_length(text, strlen(text)), strlen(text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_on_every_character),
        cmocka_unit_test(agrees_on_random_text),
        cmocka_unit_test(passes_text_in_any_script),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

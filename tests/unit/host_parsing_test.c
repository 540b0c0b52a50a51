// The small texts that the host reads: quantities, signatures, hostile text and CPU quotas.
#include "base/file.h"
#include "base/quantity.h"
#include "protocol/signature.h"
#include "runtime/api.h"
#include "runtime/processors.h"

#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include <cmocka.h>

static void reads_sizes(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        uint64_t size;
    } good[] = {{"0", 0}, {"12B", 12}, {"64k", 65536}, {"1.5G", 3 * GIB / 2}, {"2MiB", 2 << 20}};
    static const char *const bad[] = {"", "k", "-1", "1e3", "1 k", "1kk", "1.2.3", "9999999999T"};
    uint64_t size;
    for (size_t index = 0; index < COUNT_OF(good); index++)
        assert_true(parse_size(good[index].text, &size) && size == good[index].size);
    for (size_t index = 0; index < COUNT_OF(bad); index++)
        assert_false(parse_size(bad[index], &size));
}

static void reads_durations(void **state)
{
    (void)state;
    double seconds;
    assert_true(parse_duration(".5", &seconds) && seconds == 0.5);
    assert_true(parse_duration("2m", &seconds) && seconds == 120);
    assert_false(parse_duration("0", &seconds) || parse_duration("inf", &seconds));
}

static void makes_text_printable(void **state)
{
    (void)state;
    static const char *const rows[][2] = {{"é€𝄞", "é€𝄞"},          {"a\033[m\n\177", "a?[m??"},
                                          {"\xc2\x9b", "??"},      {"\xc0\xaf\xff", "???"},
                                          {"\xed\xa0\x80", "???"}, {"12345678€", "12345678??"}};
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        char text[11];
        text_copy_printable(text, sizeof text, rows[index][0], strlen(rows[index][0]));
        assert_string_equal(text, rows[index][1]);
    }
}

static bool refines(const char *wanted, const char *published)
{
    struct signature first, second;
    return signature_parse(wanted, SIGNATURE_OF_EXPORT, &first) &&
           signature_parse(published, SIGNATURE_OF_EXPORT, &second) &&
           signature_refines(&first, &second);
}

static void checks_signatures(void **state)
{
    (void)state;
    static const char *const bad[] = {"",    "i",    "i(",   "()",          "i(v)",
                                      "r()", "i(c)", "i()x", "v(rrrrrrrri)"};
    for (size_t index = 0; index < COUNT_OF(bad); index++)
        assert_false(refines(bad[index], bad[index]));
    assert_true(refines("v(rrrrrrrr)", "v(rrrrrrrr)") && refines("s(swi)", "p(ppip)"));
    assert_false(refines("v(r)", "v(w)") || refines("v(r)", "v(p)") || refines("v(p)", "v(s)") ||
                 refines("v(ii)", "v(i)") || refines("v(i)", "v(ii)") || refines("l()", "i()"));
}

static void finds_the_smallest_quota(void **state)
{
    (void)state;
    static const char *const tree[][2] = {{"a"},
                                          {"a/b"},
                                          {"cpu"},
                                          {"a/cpu.max", "250000 100000\n"},
                                          {"a/b/cpu.max", "max 100000\n"},
                                          {"cpu/cpu.cfs_quota_us", "50000\n"},
                                          {"cpu/cpu.cfs_period_us", "100000\n"}};
    char root[] = "/tmp/quota-XXXXXX";
    assert_true(mkdtemp(root) && chdir(root) == 0);
    for (size_t index = 0; index < COUNT_OF(tree); index++) {
        const char *path = tree[index][0], *text = tree[index][1];
        assert_true(
            text ? replace_file(path, (struct bytes){(const uint8_t *)text, strlen(text)}, 0600)
                 : mkdir(path, 0700) == 0);
    }
    assert_int_equal(processors_in_quota(root, "0::/a/b\n"), 3);
    assert_int_equal(processors_in_quota(root, "0::/\n"), UINT_MAX);
    assert_int_equal(processors_in_quota(root, "4:cpuset:/\n3:cpu,cpuacct:/hidden/job\n0::/a\n"),
                     1);
    for (size_t index = COUNT_OF(tree); index > 0; index--)
        assert_int_equal(remove(tree[index - 1][0]), 0);
    assert_int_equal(remove(root), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_sizes),
        cmocka_unit_test(reads_durations),
        cmocka_unit_test(makes_text_printable),
        cmocka_unit_test(checks_signatures),
        cmocka_unit_test(finds_the_smallest_quota),
    };
    return cmocka_run_group_tests_name("host parsing", tests, NULL, NULL);
}

// An image whose checksums are right but whose tables are not is refused with a reason.
#include "runtime/module/image_file.h"

#include "protocol/guest.h"
#include "tests/unit/embedding.h"

static struct contents stored;
static struct image_file file;

static const char *refusal_with(size_t offset, uint32_t value)
{
    static char message[sizeof error.message];
    uint8_t *code = must(malloc(file.code.size));
    memcpy(code, file.code.data, file.code.size);
    memcpy(code + offset, &value, sizeof value);
    struct contents encoded;
    assert_true(
        image_file_encode(&(struct image_file){.input = file.input, .code = {code, file.code.size}},
                          &encoded, &(struct error){0}));
    pnacl_module_options options = {
        .size = sizeof options, .is_image = true, .helper_folder = REAL_HELPERS};
    pnacl_module *module = must(pnacl_module_load(encoded.data, encoded.size, &options, &error));
    pnacl_instance *instance = must(pnacl_instance_start(module, NULL, &error));
    const pnacl_outcome *outcome = outcome_of(instance);
    assert_int_equal(outcome->ending, PNACL_REFUSED);
    memcpy(message, outcome->message, strlen(outcome->message) + 1);
    pnacl_instance_free(instance);
    pnacl_module_free(module);
    free(encoded.data);
    free(code);
    return message;
}

TEST(each_table_is_checked)
{
    assert_true(read_file(GUEST("probe"), IMAGE_FILE_LIMIT, &stored, &(struct error){0}));
    assert_int_equal(
        image_file_decode((struct bytes){stored.data, stored.size}, &file, &(struct error){0}),
        IMAGE_FILE_USABLE);
    struct image_header header;
    memcpy(&header, file.code.data, sizeof header);
    size_t entry = header.routines.offset + (header.entry - GUEST_FUNCTION_BASE) /
                                                GUEST_FUNCTION_STRIDE *
                                                sizeof(struct image_routine);
    const struct {
        size_t offset;
        uint32_t value;
        const char *complaint;
    } rows[] = {
        {offsetof(struct image_header, function_count), UINT32_MAX, "lacks some of its functions"},
        {offsetof(struct image_header, routines), header.routines.offset + 1, "misaligned"},
        {offsetof(struct image_header, segments), header.segments.offset + 2, "misaligned"},
        {entry + offsetof(struct image_routine, code), header.size, "past its end"},
        {offsetof(struct image_header, thunks), header.thunks + 64, "impossible place"},
        {offsetof(struct image_header, first_unit), header.size + 64, "impossible place"},
        {entry + offsetof(struct image_routine, adapter), INT32_MAX, "lacks some of its adapters"},
    };
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        const char *message = refusal_with(rows[index].offset, rows[index].value);
        assert_contains(message, rows[index].complaint);
    }
    free(stored.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_table_is_checked)};
    return cmocka_run_group_tests_name("damaged images", tests, NULL, NULL);
}

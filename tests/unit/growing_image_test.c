// The JIT's image and its schedule, on a program of three functions that nobody runs.
#include "image/stubs.h"
#include "image/unit_builder.h"
#include "image/word.h"
#include "image/writer.h"
#include "runtime/module/schedule.h"
#include "translator/program_image.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

enum {
    SMALL,
    ALSO_SMALL,
    LARGE,
    CAPACITY = 256 * KIB,
    LOOP = 7,
};

static struct error error;
static struct pexe_function functions[] = {
    {.instruction_count = 10}, {.instruction_count = 20}, {.instruction_count = 5000}};
static const struct pexe_module module = {.functions = {functions, COUNT_OF(functions)}};

static struct image_writer new_image(enum image_target target)
{
    struct program program;
    struct contents empty;
    struct image_writer writer;
    assert_true(program_lay_out(&program, &module, target, 0, &error));
    assert_true(program_begin_image(&program, &empty, &error));
    uint8_t *memory = memcpy(allocate(CAPACITY, 1), empty.data, empty.size);
    assert_true(image_writer_open(&writer, memory, CAPACITY, &error));
    free(empty.data);
    free(program.global_addresses);
    return writer;
}

// Its code is one word, which refers to the callee.
static struct contents make_unit(uint32_t routine, enum image_tier tier, uint32_t loop_block,
                                 uint32_t callee)
{
    struct piece_fixup fixup = {0, FIXUP_RELATIVE_32, FIXUP_TO_ROUTINE, callee};
    struct piece piece = {.code = {(uint8_t[4]){0}, 4}, .fixups = {&fixup, 1}};
    struct unit_builder builder;
    unit_builder_begin(&builder, IMAGE_X86_64, tier);
    builder.header.loop_block = loop_block;
    unit_builder_add_piece(&builder, routine, &piece);
    return unit_builder_finish(&builder);
}

static bool install(struct image_writer *writer, struct contents bytes)
{
    struct checked_unit made, unit;
    bool is_sound = image_check_unit((struct bytes){bytes.data, bytes.size}, &made) &&
                    image_append_unit(writer, &made, &unit, &error) &&
                    image_bind_unit(writer, &unit, &error) &&
                    image_would_gain(&writer->image, &unit, unit.symbols[0]);
    if (is_sound)
        image_publish_symbol(writer, &unit, unit.symbols[0]);
    free(bytes.data);
    return is_sound;
}

static uint32_t code_of(const struct image *image, uint32_t routine)
{
    return image_routine(image, routine)->code;
}

static uint32_t destination_of(const struct image *image, uint32_t place)
{
    return place + 4 + read_word(image->bytes.data + place);
}

static unsigned count_units(const struct image *image)
{
    unsigned count = 0;
    for (struct checked_unit unit = {0}; image_next_unit(image, &unit);)
        count++;
    return count;
}

// The words are what an assembler makes of `bl`, `adrp x5` and ARMv7's `bl` at these distances.
TEST(fixups_are_encoded)
{
    const struct {
        enum fixup_encoding encoding;
        uint32_t before;
        int64_t destination;
        uint32_t after;
    } rows[] = {
        {FIXUP_RELATIVE_32, 0, 0, 0xffffeffc},
        {FIXUP_BRANCH_26, 0x94000000, 4096 - 8, 0x97fffffe},
        {FIXUP_PAGE_21, 0x90000005, 0, 0xf0ffffe5},
        {FIXUP_PAGE_21, 0x90000005, 6 * 4096 + 12, 0xb0000025},
        {FIXUP_BRANCH_24, 0xebfffffe, 4096 + 16, 0xeb000002},
        {FIXUP_RELATIVE_31, 0, 4096 - 4, 0x7ffffffc},
    };
    uint8_t bytes[4096 + 4];
    for (size_t index = 0; index < COUNT_OF(rows); index++) {
        write_word(bytes + 4096, rows[index].before);
        assert_true(fixup_apply(rows[index].encoding, bytes, 4096, rows[index].destination));
        assert_int_equal(read_word(bytes + 4096), rows[index].after);
    }
    assert_false(fixup_apply(FIXUP_BRANCH_26, bytes, 0, (int64_t)128 * MIB));
}

TEST(only_code_that_may_be_replaced_is_called_through_its_stub)
{
    struct image_writer writer = new_image(IMAGE_X86_64);
    const struct image *image = &writer.image;
    assert_true(install(&writer, make_unit(SMALL, IMAGE_BASELINE, 0, SMALL)));
    uint32_t stub = stub_offset(&image->header, SMALL);
    assert_int_equal(destination_of(image, code_of(image, SMALL)), stub);
    assert_true(install(&writer, make_unit(SMALL, IMAGE_OPTIMISED, 0, LARGE)));
    assert_int_equal(destination_of(image, stub + 1), code_of(image, SMALL));
    assert_true(install(&writer, make_unit(LARGE, IMAGE_BASELINE, 0, SMALL)));
    assert_int_equal(destination_of(image, code_of(image, LARGE)), code_of(image, SMALL));
    assert_false(install(&writer, make_unit(SMALL, IMAGE_BASELINE, 0, SMALL)));
    free(writer.bytes);
}

TEST(a_unit_cannot_reach_outside_itself)
{
    struct image_writer writer = new_image(IMAGE_X86_64);
    assert_false(install(&writer, make_unit(1000, IMAGE_BASELINE, 0, SMALL)));
    assert_false(install(&writer, make_unit(SMALL, IMAGE_BASELINE, 0, 1000)));
    struct contents unit = make_unit(SMALL, IMAGE_BASELINE, 0, SMALL);
    const struct image_unit *header = (const void *)unit.data;
    write_word(unit.data + header->fixups.offset, header->size - 3);
    assert_false(install(&writer, unit));
    free(writer.bytes);
}

TEST(a_unit_keeps_its_place_in_a_page)
{
    struct image_writer writer = new_image(IMAGE_AARCH64);
    struct contents unit = make_unit(SMALL, IMAGE_BASELINE, 0, SMALL);
    write_word(unit.data + offsetof(struct image_unit, alignment), 4096);
    assert_true(install(&writer, unit));
    struct checked_unit found;
    uint32_t routine;
    assert_true(image_find_code(&writer.image, code_of(&writer.image, SMALL), &found, &routine));
    assert_int_equal(found.offset % 4096, 0);
    free(writer.bytes);
}

TEST(merging_keeps_the_best_of_each_and_nothing_else)
{
    struct image_writer first = new_image(IMAGE_X86_64), second = new_image(IMAGE_X86_64);
    assert_true(install(&first, make_unit(SMALL, IMAGE_BASELINE, 0, SMALL)));
    assert_true(install(&first, make_unit(SMALL, IMAGE_OPTIMISED, LOOP, SMALL)));
    assert_true(install(&first, make_unit(LARGE, IMAGE_BASELINE, 0, SMALL)));
    assert_true(install(&second, make_unit(LARGE, IMAGE_OPTIMISED, LOOP, SMALL)));
    assert_true(install(&second, make_unit(LARGE, IMAGE_OPTIMISED, LOOP + 1, SMALL)));
    assert_true(install(&second, make_unit(SMALL, IMAGE_OPTIMISED, 0, SMALL)));
    struct contents merged;
    struct image image;
    assert_true(image_merge((struct image[]){first.image, second.image}, 2, &merged, &error));
    assert_true(image_open(&image, (struct bytes){merged.data, merged.size}, &error));

    assert_int_equal(count_units(&image), 4);
    assert_int_equal(image_progress(&image, SMALL)->tier, IMAGE_OPTIMISED);
    assert_int_equal(image_progress(&image, ALSO_SMALL)->tier, IMAGE_NOT_COMPILED);
    assert_int_equal(destination_of(&image, code_of(&image, LARGE)), code_of(&image, SMALL));
    assert_int_equal(image_find_loop_entry(&image, SMALL, LOOP), 0);
    assert_int_not_equal(image_find_loop_entry(&image, LARGE, LOOP), 0);
    assert_int_not_equal(image_find_loop_entry(&image, LARGE, LOOP + 1), 0);
    free(merged.data);
    free(first.bytes);
    free(second.bytes);
}

static void heat(struct schedule *schedule, struct jit_sample sample, unsigned count)
{
    while (count-- > 0)
        schedule_note_sample(schedule, sample);
}

TEST(the_highest_ratio_of_heat_to_size_goes_first)
{
    struct image_writer writer = new_image(IMAGE_X86_64);
    struct schedule schedule;
    struct jit_order order;
    assert_true(schedule_open(&schedule, &writer.image, true, &error));
    heat(&schedule, (struct jit_sample){.function = SMALL}, 10);
    assert_false(schedule_needs_optimiser(&schedule));
    heat(&schedule, (struct jit_sample){.function = ALSO_SMALL}, 50);
    heat(&schedule, (struct jit_sample){LARGE, LOOP, .age = 8}, 500);
    heat(&schedule, (struct jit_sample){.function = 1000}, 500);
    assert_true(schedule_needs_optimiser(&schedule));

    assert_true(schedule_take(&schedule, &order));
    assert_int_equal(order.routine_count, 2);
    assert_int_equal(order.routines[0], ALSO_SMALL);
    assert_true(schedule_take(&schedule, &order));
    assert_int_equal(order.routines[0], LARGE);
    assert_int_equal(order.loop_block, LOOP);
    assert_false(schedule_take(&schedule, &(struct jit_order){0}));

    schedule_settle(&schedule, &order); // it was declined, so the function itself is next
    assert_true(schedule_take(&schedule, &order));
    assert_int_equal(order.loop_block, 0);
    schedule_close(&schedule);
    free(writer.bytes);
}

TEST(many_short_calls_need_no_loop_entry)
{
    struct image_writer writer = new_image(IMAGE_X86_64);
    struct schedule schedule;
    struct jit_order order;
    assert_true(schedule_open(&schedule, &writer.image, true, &error));
    heat(&schedule, (struct jit_sample){LARGE, LOOP, .age = 4}, 500);
    assert_true(schedule_take(&schedule, &order));
    assert_int_equal(order.loop_block, 0);
    schedule_close(&schedule);
    free(writer.bytes);
}

TEST(heat_adds_up_over_runs)
{
    struct image_writer writer = new_image(IMAGE_X86_64);
    uint32_t record[COUNT_OF(functions)] = {0};
    unsigned runs = 0;
    for (bool is_hot = false; !is_hot && runs < 1000; runs++) {
        struct schedule schedule;
        assert_true(schedule_open(&schedule, &writer.image, true, &error));
        schedule_recall(&schedule, record);
        heat(&schedule, (struct jit_sample){.function = LARGE}, JIT_SAMPLES_IN_A_REQUEST);
        is_hot = schedule_needs_optimiser(&schedule);
        schedule_record(&schedule, record);
        schedule_close(&schedule);
    }
    assert_in_range(runs, 2, 40);
    free(writer.bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixups_are_encoded),
        cmocka_unit_test(only_code_that_may_be_replaced_is_called_through_its_stub),
        cmocka_unit_test(a_unit_cannot_reach_outside_itself),
        cmocka_unit_test(a_unit_keeps_its_place_in_a_page),
        cmocka_unit_test(merging_keeps_the_best_of_each_and_nothing_else),
        cmocka_unit_test(the_highest_ratio_of_heat_to_size_goes_first),
        cmocka_unit_test(many_short_calls_need_no_loop_entry),
        cmocka_unit_test(heat_adds_up_over_runs),
    };
    return cmocka_run_group_tests_name("a growing image", tests, NULL, NULL);
}

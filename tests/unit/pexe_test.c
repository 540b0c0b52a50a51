// The bitstream, and the bodies that LLVM would never let pnacl-finalize write.
#include "pexe/bit_reader.h"
#include "pexe/body.h"
#include "pexe/flow.h"
#include "pexe/write.h"
#include "pexe/writer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

static struct bytes written(const struct bit_writer *writer)
{
    return (struct bytes){(uint8_t *)writer->words.items, writer->words.count * sizeof(uint32_t)};
}

static void records_survive_every_abbreviation(void **state)
{
    (void)state;
    uint64_t records[2000][6], seed = 1;
    struct bit_writer writer = {0};
    bit_writer_share(&writer, (const struct block_format *[]){&function_format}, 1);
    bit_writer_enter(&writer, &function_format);
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        for (size_t j = 0; j < COUNT_OF(records[i]); j++) {
            seed = seed * 6364136223846793005U + 1;
            records[i][j] = j ? seed >> (i % 7 ? 62 : i % 64) : (seed >> 32) % 45;
        }
        bit_writer_record(&writer, records[i], 1 + i % 6);
    }
    bit_writer_leave(&writer);

    struct error error;
    struct entry entry;
    struct block_info info = {0};
    struct bit_reader reader = bit_reader_at(written(&writer), 0, &info, &error);
    assert_true(bit_reader_next(&reader, &entry) && bit_reader_read_info(&reader, &info));
    assert_true(bit_reader_next(&reader, &entry) && bit_reader_enter(&reader, BLOCK_FUNCTION));
    for (size_t i = 0; i < COUNT_OF(records); i++) {
        assert_true(bit_reader_next(&reader, &entry));
        assert_int_equal(entry.code, records[i][0]);
        assert_int_equal(entry.count, i % 6);
        assert_memory_equal(entry.operands, &records[i][1], entry.count * sizeof(uint64_t));
    }
    assert_true(bit_reader_next(&reader, &entry) && entry.kind == ENTRY_END);
    bit_reader_free(&reader);
    block_info_free(&info);
    free(writer.words.items);
}

// Records of `void _start(i32)`, each ended by a comma: see pexe/wire.h for the codes. The types
// are 0 void, 1 i32, 2 i1. Values 0 and 1 are _start and its argument. A null reason means valid.
static const struct {
    const char *records, *reason;
} bodies[] = {
    {"1 1, 2 1 1 0, 10,", NULL},
    {"1 2, 10, 43 2 1, 2 0 0 0, 10,", NULL}, // unreachable code may use its own result
    {"1 1, 43 2 1, 2 0 0 0, 10,", "does not dominate"},
    {"1 3, 28 1 1 32, 11 1 2 1, 2 2 2 0, 11 2, 2 1 1 0, 10,", "does not dominate"},
    {"1 1, 2 0 1 0, 10,", "before its type is declared"},
    {"1 1, 2 1 9 0, 10,", "is not defined"},
    {"1 1, 43 2 2, 2 1 1 0, 10,", "declared as i1"},
    {"1 1, 11 0,", "branch to the entry block"},
    {"1 1, 11 1,", "block 1 does not exist"},
    {"1 2, 11 1,", "no terminator"},
    {"1 1, 10, 10,", "outside the declared blocks"},
    {"1 2, 11 1 1 1, 10,", "condition must be i1"},
    {"1 2, 11 1, 16 1, 10,", "a phi has 0 values"},
    {"1 2, 11 1, 16 1 2 1, 10,", "more often than it branches"},
    {"1 2, 11 1, 2 1 1 0, 16 1 2 0, 10,", "phis must come first"},
    {"1 2, 28 1 1 32, 11 1 1 1, 16 1 4 0 6 0, 10,", "different values"},
    {"1 2, 12 1 1 1 2 1 1 4 1 1 1 4 1, 10,", "case 2 twice"},
    {"1 1, 20 1 3 1, 10,", "cannot have alignment 4"},
    {"1 1, 3 1 1 0, 10,", "cannot turn i32 into i32"},
    {"1 1, 34 0 2, 10,", "0 arguments for 1"},
    {"1 1, 34 0 1 1, 10,", "must name a function"},
    {"1 1, 10 1,", "result must be void"},
    {"1 1, 4 1, 10,", "instruction 4 is outside"},
};

// A number with `*N` after it stands N times, and so does a record with `*N` after its comma.
static uint64_t parse_repeats(char **rest)
{
    return **rest == '*' ? strtoull(*rest + 1, rest, 10) : 1;
}

static void write_records(struct writer *writer, const char *records)
{
    for (char *rest; *records; records = rest) {
        uint64_t value = strtoull(records, &rest, 10);
        for (uint64_t left = parse_repeats(&rest); left > 0; left--)
            add_value(writer, value);
        if (*rest != ',')
            continue;
        rest++;
        for (uint64_t left = parse_repeats(&rest); left > 1; left--)
            bit_writer_record(&writer->bits, writer->record.items, writer->record.count);
        end_record(writer);
    }
}

static void write_block(struct writer *writer, enum wire_block id, const char *records)
{
    struct block_format format = {.id = id};
    bit_writer_enter(&writer->bits, &format);
    write_records(writer, records);
    bit_writer_leave(&writer->bits);
}

// The records of each part of a module. Null stands for those of a lone `void _start(i32)`.
struct parts {
    const char *types, *functions, *globals, *names, *body;
};

static bool is_accepted(struct parts parts, struct error *error)
{
    struct writer writer = {0};
    for (size_t j = 0; j < PEXE_HEADER_SIZE; j++)
        bit_writer_put(&writer.bits, (uint8_t)PEXE_HEADER[j], 8);
    bit_writer_enter(&writer.bits, &module_format);
    WRITE_RECORD(&writer.bits, RECORD_VERSION, WIRE_MODULE_VERSION);
    write_block(&writer, BLOCK_TYPES, parts.types ?: "2, 7 32, 7 1, 21 0 0 1,");
    write_records(&writer, parts.functions ?: "8 3 0 0 0,");
    if (parts.globals)
        write_block(&writer, BLOCK_GLOBALS, parts.globals);
    write_block(&writer, BLOCK_SYMBOLS, parts.names ?: "1 0 95 115 116 97 114 116,");
    write_block(&writer, BLOCK_FUNCTION, parts.body ?: "1 1, 10,");
    bit_writer_leave(&writer.bits);

    struct pexe_module module;
    bool accepted = pexe_read(written(&writer.bits), &module, error);
    pexe_free(&module);
    free(writer.bits.words.items);
    free(writer.record.items);
    return accepted;
}

static void bodies_are_judged(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        struct error error = {.message = "accepted"};
        bool accepted = is_accepted((struct parts){.body = bodies[i].records}, &error);
        if (bodies[i].reason ? !strstr(error.message, bodies[i].reason) ||
                                   !strstr(error.message, "function 0 (_start): byte ")
                             : !accepted)
            fail_msg("%s %s", bodies[i].records, error.message);
    }
}

// Each is one past a number in docs/reference/limits.md.
static const struct {
    struct parts parts;
    const char *reason;
} oversized[] = {
    {{.types = "2,*65537"}, "more than 65536 types"},
    {{.types = "2, 7 32, 21 0 0 1*1025,"}, "more than 1024 parameters"},
    {{.functions = "8 3 0 0 3,*1048577"}, "more than 1048576 functions"},
    {{.globals = "5 4194305,"}, "more than 4194304 globals"},
    {{.globals = "5 1, 0 0 0, 2 2147483649,"}, "more than 2 GiB"},
    {{.globals = "5 2, 0 0 0, 2 1, 0 30 0, 2 1610612737,"}, "more than 2 GiB"}, // with the padding
    {{.globals = "5 1, 0 31 0, 2 1,"}, "alignment is over 536870912"},
    {{.globals = "5 1, 0 0 0, 1 16777217, 2 1,*16777217"}, "more than 16777216 initializers"},
    {{.names = "1 0 65*65537,"}, "1 to 65536 bytes"},
    {{.body = "1 1048577,"}, "1 to 1048576 blocks"},
    {{.body = "1 1, 2 1 1 0,*4194305"}, "more than 4194304 instructions"},
    {{.body = "1 1, 44 0 1 0 1*1025,"}, "more than 1024 arguments"},
    {{.body = "1 1, 44 0 1 0 1*1023,*16385"}, "more than 16777216 operands"},
};

static void what_is_past_a_limit_is_refused(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(oversized); i++) {
        struct error error = {.message = "accepted"};
        if (is_accepted(oversized[i].parts, &error) || !strstr(error.message, oversized[i].reason))
            fail_msg("'%s' lacks '%s'", error.message, oversized[i].reason);
    }
}

// The blocks that the entry reaches without going through `avoided`, as a bit for each.
static uint32_t reach(const struct pexe_body *body, uint32_t avoided)
{
    uint32_t reached = avoided != 0;
    for (size_t round = 0; round < body->blocks.count; round++)
        for (size_t i = 0; i < body->edges.count; i++)
            if (reached >> i / 2 & 1 && body->edges.items[i].block != avoided)
                reached |= 1U << body->edges.items[i].block;
    return reached;
}

static void dominators_match_their_definition(void **state)
{
    (void)state;
    unsigned seed = 1;
    for (uint32_t round = 0; round < 3000; round++) {
        uint32_t count = 2 + round % 20;
        struct pexe_body body = {0};
        for (uint32_t block = 0; block < count; block++) {
            for (int i = 0; i < 2; i++)
                ARRAY_PUSH(body.edges, (struct pexe_edge){(uint32_t)rand_r(&seed) % count, 0});
            pexe_append_instruction(
                &body, (struct pexe_instruction){.opcode = PEXE_BRANCH, .first_edge = 2 * block});
        }
        struct pexe_flow flow = pexe_analyze_flow(&body);
        for (uint32_t above = 0; above < count; above++) {
            uint32_t reached = reach(&body, above);
            for (uint32_t below = 0; below < count; below++)
                assert_int_equal(pexe_dominates(&flow, above, below), !(reached >> below & 1));
        }
        pexe_free_flow(&flow);
        pexe_free_body(&body);
    }
}

static void an_empty_array_is_never_abbreviated(void **state)
{
    (void)state;
    struct bit_writer writer = {0};
    bit_writer_enter(&writer, &function_format);
    size_t first_word = writer.words.count;
    WRITE_RECORD(&writer, RECORD_CALL, 0, 1); // with no arguments
    bit_writer_leave(&writer);
    uint32_t id_mask = (1U << writer.blocks[0].id_width) - 1;
    assert_int_equal(writer.words.items[first_word] & id_mask, ABBREVIATION_NONE);
    free(writer.words.items);
}

static unsigned count_vector_types_written(enum pexe_type result)
{
    struct pexe_signature signature = {.result = result};
    struct pexe_module module = {.signatures = {.items = &signature, .count = 1}};
    struct contents file = pexe_write(&module, NULL);
    struct error error;
    struct entry entry;
    struct block_info info = {0};
    struct bit_reader reader =
        bit_reader_at((struct bytes){file.data, file.size}, 8 * PEXE_HEADER_SIZE, &info, &error);
    assert_true(bit_reader_next(&reader, &entry) && bit_reader_enter(&reader, BLOCK_MODULE));
    assert_true(bit_reader_next(&reader, &entry) && entry.code == RECORD_VERSION);
    assert_true(bit_reader_next(&reader, &entry) && bit_reader_read_info(&reader, &info));
    assert_true(bit_reader_next(&reader, &entry) && bit_reader_enter(&reader, BLOCK_TYPES));
    unsigned count = 0;
    while (bit_reader_next(&reader, &entry) && entry.kind != ENTRY_END)
        count += entry.code == RECORD_VECTOR_TYPE;
    bit_reader_free(&reader);
    block_info_free(&info);
    free(file.data);
    return count;
}

static void vector_types_are_written_only_with_vectors(void **state)
{
    (void)state;
    assert_int_equal(count_vector_types_written(PEXE_DOUBLE), 0);
    assert_int_equal(count_vector_types_written(PEXE_V4I32), 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_survive_every_abbreviation),
        cmocka_unit_test(an_empty_array_is_never_abbreviated),
        cmocka_unit_test(vector_types_are_written_only_with_vectors),
        cmocka_unit_test(bodies_are_judged),
        cmocka_unit_test(what_is_past_a_limit_is_refused),
        cmocka_unit_test(dominators_match_their_definition),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

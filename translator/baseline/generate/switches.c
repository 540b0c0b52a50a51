// A binary search, down to a few comparisons or to a stretch of cases dense enough for a table.
#include "translator/baseline/generate/switches.h"

#include "translator/baseline/generate/conditions.h"

enum {
    FEWEST_CASES_IN_A_TABLE = 4,
    MOST_ENTRIES_PER_CASE = 10
};

struct search {
    struct generator *generator;
    enum pexe_type type;
    struct operand value; // in a register
    struct label otherwise;
};

static void branch_on(const struct search *search, enum pexe_predicate predicate, uint64_t constant,
                      struct label label)
{
    put_branch(search->generator,
               put_compare(search->generator, predicate, search->type, search->value,
                           constant_operand(constant)),
               label);
}

static struct label add_table(const struct search *search, const struct switch_case *cases,
                              size_t count)
{
    struct assembler *assembler = &search->generator->assembler;
    struct label table = assembler_new_label(assembler);
    for (size_t i = 0; i < count; i++) {
        uint64_t gap = i == 0 ? 0 : cases[i].value - cases[i - 1].value - 1;
        for (; gap > 0; gap--)
            ARRAY_PUSH(assembler->table_entries, (struct table_entry){table, search->otherwise});
        ARRAY_PUSH(assembler->table_entries, (struct table_entry){table, cases[i].label});
    }
    return table;
}

static void put_table_jump(const struct search *search, const struct switch_case *cases,
                           size_t count)
{
    struct generator *generator = search->generator;
    struct assembler *assembler = &generator->assembler;
    unsigned result = generator->registers->result_scratch;
    unsigned table = generator->registers->address_scratch;
    struct search offset = *search;
    if (cases[0].value != 0)
        offset.value = put_integer(generator, PEXE_ADD, search->type, result, search->value,
                                   constant_operand(pexe_truncate(search->type, -cases[0].value)));
    branch_on(&offset, PEXE_UGT, cases[count - 1].value - cases[0].value, search->otherwise);

    generator->set->take_label_address(assembler, table, add_table(search, cases, count));
    generator->set->extend(assembler, true, sizeof(int32_t), PEXE_I64, result,
                           indexed_operand(native_operand(table, 0), offset.value.base, 2));
    generator->set->transfer(assembler, TRANSFER_JUMP,
                             put_integer(generator, PEXE_ADD, PEXE_I64, result,
                                         register_operand(result), register_operand(table)));
}

static void put_search(const struct search *search, const struct switch_case *cases, size_t count)
{
    if (count < FEWEST_CASES_IN_A_TABLE) {
        for (size_t i = 0; i < count; i++)
            branch_on(search, PEXE_EQ, cases[i].value, cases[i].label);
        put_jump(search->generator, search->otherwise);
    } else if (cases[count - 1].value - cases[0].value < (uint64_t)count * MOST_ENTRIES_PER_CASE) {
        put_table_jump(search, cases, count);
    } else {
        size_t half = count / 2;
        struct label upper = new_label(search->generator);
        branch_on(search, PEXE_UGE, cases[half].value, upper);
        put_search(search, cases, half);
        put_label(search->generator, upper);
        put_search(search, cases + half, count - half);
    }
}

static int compare_cases(const void *left, const void *right)
{
    uint64_t first = ((const struct switch_case *)left)->value;
    uint64_t second = ((const struct switch_case *)right)->value;
    return (first > second) - (first < second);
}

void put_switch(struct generator *generator, enum pexe_type type, struct operand value,
                struct switch_case *cases, size_t count, struct label otherwise)
{
    unsigned number = put_in_register(generator, type, value, generator->registers->result_scratch);
    qsort(cases, count, sizeof *cases, compare_cases);
    put_search(&(struct search){generator, machine_type(type), register_operand(number), otherwise},
               cases, count);
}

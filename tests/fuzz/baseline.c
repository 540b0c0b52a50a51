// Gives verified modules to the baseline compiler, for both targets. Few changes to a pexe's bytes
// leave it valid, so the mutator here changes its instructions, and keeps what the verifier
// accepts.
#include "translator/baseline/baseline.h"

#include "pexe/query.h"
#include "pexe/types.h"
#include "pexe/verify.h"
#include "pexe/write.h"
#include "tests/fuzz/support/fuzz.h"
#include "translator/liveness.h"
#include "translator/loops.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);

static uint32_t below(unsigned *seed, size_t limit)
{
    return (uint32_t)((size_t)rand_r(seed) % limit);
}

// One of the same type, and most often one that was defined shortly before.
static uint32_t other_value(const struct pexe_body *body, uint32_t id, unsigned *seed)
{
    for (int attempt = 0; attempt < 50; attempt++) {
        uint32_t end = body->first_value_id + (uint32_t)body->values.count;
        uint32_t other = below(seed, 2) ? below(seed, end) : (id + end - below(seed, 8)) % end;
        if (pexe_type_of(body, other) == pexe_type_of(body, id))
            return other;
    }
    return id;
}

static void change_operand(struct pexe_body *body, uint32_t *operand, unsigned *seed)
{
    if (!pexe_is_literal(body, *operand) || pexe_is_vector(pexe_type_of(body, *operand)) ||
        below(seed, 2)) {
        *operand = other_value(body, *operand, seed);
        return;
    }
    enum pexe_type type = pexe_type_of(body, *operand);
    uint64_t bits = pexe_truncate(type, number_from_byte((uint8_t)rand_r(seed)));
    *operand = body->first_value_id + (uint32_t)body->values.count;
    ARRAY_PUSH(body->values, (struct pexe_value){PEXE_CONSTANT, type, .bits = bits});
}

static void change_instruction(struct pexe_body *body, struct pexe_instruction *instruction,
                               unsigned *seed)
{
    bool is_call = instruction->opcode == PEXE_CALL;
    if (instruction->edge_count > 0 && instruction->opcode != PEXE_PHI && below(seed, 2))
        body->edges.items[instruction->first_edge + below(seed, instruction->edge_count)].block =
            below(seed, body->blocks.count);
    else if (instruction->opcode <= PEXE_COMPARE && below(seed, 2))
        instruction->detail =
            (instruction->detail & PEXE_FIRST_INTEGER_PREDICATE) + below(seed, 16);
    else if (is_call && below(seed, 4) == 0)
        instruction->is_tail_call = !instruction->is_tail_call;
    else if (instruction->operand_count > is_call)
        change_operand(body,
                       &body->operands.items[instruction->first_operand + is_call +
                                             below(seed, instruction->operand_count - is_call)],
                       seed);
}

static void try_change(const struct pexe_module *module, uint32_t function, struct pexe_body *body,
                       unsigned *seed)
{
    struct pexe_instruction *instruction =
        &body->instructions.items[below(seed, body->instructions.count)];
    struct pexe_instruction before = *instruction;
    AUTO_FREE uint32_t *operands = allocate(before.operand_count, sizeof *operands);
    AUTO_FREE struct pexe_edge *edges = allocate(before.edge_count, sizeof *edges);
    for (uint32_t i = 0; i < before.operand_count; i++)
        operands[i] = body->operands.items[before.first_operand + i];
    for (uint32_t i = 0; i < before.edge_count; i++)
        edges[i] = body->edges.items[before.first_edge + i];

    change_instruction(body, instruction, seed);
    if (pexe_verify_body(module, function, body, &(uint32_t){0}, &(struct error){0}))
        return;
    *instruction = before;
    for (uint32_t i = 0; i < before.operand_count; i++)
        body->operands.items[before.first_operand + i] = operands[i];
    for (uint32_t i = 0; i < before.edge_count; i++)
        body->edges.items[before.first_edge + i] = edges[i];
}

static struct contents mutate(const struct pexe_module *module, unsigned seed)
{
    AUTO_FREE struct pexe_body *bodies = allocate(module->functions.count, sizeof *bodies);
    for (uint32_t function = 0; function < module->functions.count; function++) {
        if (module->functions.items[function].intrinsic)
            continue;
        pexe_decode_body(module, function, &bodies[function]);
        for (uint32_t count = below(&seed, 4); count > 0; count--)
            try_change(module, function, &bodies[function], &seed);
    }
    struct contents file = pexe_write(module, bodies);
    for (uint32_t function = 0; function < module->functions.count; function++)
        pexe_free_body(&bodies[function]);
    return file;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    struct pexe_module module;
    struct contents file = {0};
    if (pexe_read((struct bytes){data, size}, &module, &(struct error){0}))
        file = mutate(&module, seed);
    pexe_free(&module);
    if (file.data && file.size <= most) {
        memcpy(data, file.data, file.size);
        size = file.size;
    }
    free(file.data);
    return size;
}

static void check_piece(const struct program *program, const struct piece *piece)
{
    REQUIRE(piece && piece->code.count > 0);
    ARRAY_FOR_EACH (fixup, piece->fixups) {
        REQUIRE(fixup->place + sizeof(uint32_t) <= piece->code.count);
        REQUIRE(fixup->destination == FIXUP_TO_IMAGE ||
                (fixup->routine < program->routine_count &&
                 program_routine_has_code(program, fixup->routine)));
    }
    uint32_t offset = 0;
    ARRAY_FOR_EACH (row, piece->unwind_rows) {
        REQUIRE(row->offset > offset && row->offset <= piece->code.count);
        offset = row->offset;
    }
}

// The compiler only estimates lifetimes. By the exact ones, two values that are live at once must
// not share a home, unless one is a sum that is worked out from the other.
static void check_homes(const struct program *program, uint32_t function,
                        const struct pexe_body *body, index_list live)
{
    AUTO_FREE struct handed_value *places =
        baseline_locate_values(program, function, live.items, live.count);
    for (size_t i = 0; i < live.count; i++) {
        const struct pexe_instruction *definition =
            pexe_definition(body, body->first_value_id + live.items[i]);
        if (pexe_is_binary(definition, PEXE_ADD) ||
            (definition && definition->opcode == PEXE_ALLOCA))
            places[i].is_stored = false;
        else
            REQUIRE(places[i].is_stored && places[i].addend == 0);
        for (size_t j = 0; j < i && places[i].is_stored; j++)
            REQUIRE(!places[j].is_stored || places[j].offset != places[i].offset);
    }
}

static void check_loops(const struct program *program, uint32_t function)
{
    enum {
        MOST_CHECKED = 4 // each takes as long as compiling the function
    };
    struct pexe_body body;
    pexe_decode_body(program->module, function, &body);
    struct loops loops = loops_find(&body);
    point_list tops = {0};
    for (uint32_t block = 0; block < body.blocks.count && tops.count < MOST_CHECKED; block++) {
        const struct pexe_instruction *first = pexe_block_start(&body, block);
        while (first->opcode == PEXE_PHI)
            first++;
        if (loops_is_top(&loops, block))
            ARRAY_PUSH(tops, (struct live_point){block, pexe_index_of(&body, first), .live = {0}});
    }
    liveness_find(&body, &loops.flow, tops);
    ARRAY_FOR_EACH (top, tops)
        check_homes(program, function, &body, top->live);
    liveness_free(tops);
    loops_free(&loops);
    pexe_free_body(&body);
}

static void compile_all(const struct pexe_module *module, enum image_target target, size_t choices)
{
    struct program program;
    uint64_t features = choices & 1 ? UINT64_MAX : 0;
    if (program_lay_out(&program, module, target, features, &(struct error){0})) {
        struct baseline_compiler *compiler = baseline_create(&program, choices & 2);
        for (uint32_t routine = 0; routine < program.routine_count; routine++) {
            if (!program_routine_has_code(&program, routine))
                continue;
            check_piece(&program, baseline_compile(compiler, routine));
            if (routine < program.function_count)
                check_loops(&program, routine);
        }
        baseline_free(compiler);
    }
    free(program.global_addresses);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pexe_module module;
    if (pexe_read((struct bytes){data, size}, &module, &(struct error){0})) {
        compile_all(&module, IMAGE_X86_64, size / sizeof(uint32_t));
        compile_all(&module, IMAGE_AARCH64, size / sizeof(uint32_t));
    }
    pexe_free(&module);
    return 0;
}

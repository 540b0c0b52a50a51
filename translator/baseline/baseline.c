#include "translator/baseline/baseline.h"

#include "protocol/cpu.h"
#include "protocol/heat.h"
#include "translator/baseline/function/function.h"
#include "translator/baseline/generate/glue.h"
#include "translator/baseline/generate/moves.h"
#include "translator/baseline/plan/folding.h"

#include <assert.h>

struct baseline_compiler {
    struct generator generator;
    bool counts_heat;
};

static const struct instruction_set *instruction_set_of(enum image_target target)
{
    assert(image_target_has_jit(target));
    return target == IMAGE_X86_64 ? &x86_64_instruction_set : &aarch64_instruction_set;
}

static uint32_t usable_extensions(const struct program *program, const struct instruction_set *set)
{
    uint32_t extensions = 0;
    const char *feature;
    for (unsigned bit = 0; (feature = cpu_feature_name(program->target, bit)); bit++)
        for (unsigned i = 0; set->extension_names[i]; i++)
            if (program->cpu_features >> bit & 1 && strcmp(feature, set->extension_names[i]) == 0)
                extensions |= 1U << i;
    return extensions;
}

struct baseline_compiler *baseline_create(const struct program *program, bool counts_heat)
{
    const struct instruction_set *set = instruction_set_of(program->target);
    struct baseline_compiler *compiler = allocate(1, sizeof *compiler);
    compiler->counts_heat = counts_heat;
    compiler->generator = (struct generator){
        .program = program,
        .set = set,
        .registers = &set->registers,
        .assembler.extensions = usable_extensions(program, set),
        .moves = move_solver_create(),
    };
    return compiler;
}

void baseline_free(struct baseline_compiler *compiler)
{
    assembler_free(&compiler->generator.assembler);
    move_solver_free(compiler->generator.moves);
    free(compiler->generator.traps.items);
    free(compiler);
}

static bool put_routine(struct baseline_compiler *compiler, uint32_t routine)
{
    struct generator *generator = &compiler->generator;
    const struct program *program = generator->program;
    const struct pexe_signature *signature =
        &program->module->signatures.items[program_routine_signature(program, routine)];
    switch (program_routine_kind(program, routine)) {
    case ROUTINE_FUNCTION: // a reserved operation's callers count its heat
        return put_function(generator, routine,
                            compiler->counts_heat &&
                                !generator->program->module->functions.items[routine].is_operation);
    case ROUTINE_ADAPTER: put_adapter(generator, signature); break;
    case ROUTINE_PACKER: put_packer(generator, signature); break;
    }
    return true;
}

static bool try_to_compile(struct baseline_compiler *compiler, uint32_t routine, bool reaches_far)
{
    struct assembler *assembler = &compiler->generator.assembler;
    assembler_reset(assembler);
    assembler->reaches_far = reaches_far;
    return put_routine(compiler, routine) &&
           assembler_finish(assembler, compiler->generator.set->patch);
}

// A conditional branch on AArch64 reaches 1 MiB. The rare routine with more code is done again.
const struct piece *baseline_compile(struct baseline_compiler *compiler, uint32_t routine)
{
    if (try_to_compile(compiler, routine, false) || try_to_compile(compiler, routine, true))
        return &compiler->generator.assembler.piece;
    return NULL;
}

static struct handed_value locate_home(const struct plan *plan, uint32_t index, uint32_t addend)
{
    if (index == NO_VALUE || !value_has_home(&plan->values[index]))
        return (struct handed_value){.addend = addend};
    unsigned number = plan->values[index].home_register;
    size_t offset = offsetof(struct hand_over, frame) + plan->values[index].home_offset;
    if (number < FIRST_FLOAT_REGISTER)
        offset = offsetof(struct saved_registers, general) + number * sizeof(uint64_t);
    else if (number != NO_REGISTER)
        offset = offsetof(struct saved_registers, floats) +
                 (number - FIRST_FLOAT_REGISTER) * sizeof(union guest_slot);
    return (struct handed_value){true, (uint32_t)offset, addend};
}

// The only folded values that outlive their block are sums of one value and a constant.
static struct handed_value locate_value(const struct plan *plan, uint32_t index)
{
    if (!plan->values[index].is_folded)
        return locate_home(plan, index, 0);
    struct sum sum = sum_of_value(plan, plan->body.first_value_id + index);
    assert(sum.index == NO_VALUE);
    return locate_home(plan, sum.base, sum.constant);
}

struct handed_value *baseline_locate_values(const struct program *program, uint32_t function,
                                            const uint32_t *values, size_t count)
{
    struct plan plan;
    plan_make(&plan, program, &instruction_set_of(program->target)->registers, function);
    struct handed_value *places = allocate(count + 1, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[i] = locate_value(&plan, values[i]);
    places[count] = locate_value(&plan, plan_extra_value(&plan, CALLERS_GUEST_STACK));
    plan_free(&plan);
    return places;
}

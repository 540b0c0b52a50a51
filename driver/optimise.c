// One context of LLVM's serves one thread. So a program that is divided travels as bitcode: each
// part reads its share of the whole into a context of its own, optimises that, and writes it back.
// Meanwhile the symbols that parts share are external, and their names tie them together.
#include "driver/optimise.h"

#include "driver/join.h"
#include "driver/parallel.h"
#include "driver/parts.h"
#include "driver/symbols.h"
#include "simplify/passes.h"

#include <llvm-c/BitWriter.h>
#include <string.h>

struct part {
    LLVMMemoryBufferRef bitcode; // null after a failure
    struct error error;
};

struct work {
    struct division division;
    unsigned level;
    LLVMMemoryBufferRef whole;
    struct part *parts;
};

static struct bytes bytes_of(LLVMMemoryBufferRef buffer)
{
    return (struct bytes){(const uint8_t *)LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)};
}

static LLVMModuleRef read_own_bitcode(LLVMContextRef context, LLVMMemoryBufferRef bitcode)
{
    LLVMModuleRef module = NULL;
    parse_lazily(context, bytes_of(bitcode), &module);
    assert(module);
    return module;
}

static void publish_shared_symbols(LLVMModuleRef program, const struct division *division)
{
    const struct placement *placement = division->placements.items;
    FOR_EACH_SYMBOL (global, program) {
        if (placement->is_shared && ir_is_local(global))
            LLVMSetLinkage(global, LLVMExternalLinkage);
        placement++;
        if (!*ir_name(global))
            LLVMSetValueName2(global, "unnamed", strlen("unnamed")); // LLVM adds a number
    }
}

static LLVMModuleRef extract_part(const struct work *work, LLVMContextRef context, part_set part)
{
    struct join join = {0};
    ARRAY_PUSH(join.modules, read_own_bitcode(context, work->whole));
    const struct placement *placement = work->division.placements.items;
    FOR_EACH_SYMBOL (global, join.modules.items[0]) {
        if (placement->owner == part)
            ARRAY_PUSH(join.roots, global);
        else if ((placement->copiers & part) && !LLVMIsDeclaration(global))
            LLVMSetLinkage(global, LLVMAvailableExternallyLinkage);
        else
            pointer_map_add(&join.only_declared, global);
        placement++;
    }
    return join_modules(&join);
}

static void optimise_part(void *data, size_t index)
{
    const struct work *work = data;
    struct part *part = &work->parts[index];
    LLVMContextRef context = LLVMContextCreate();
    LLVMModuleRef module = extract_part(work, context, UINT32_C(1) << index);
    bool is_brief = work->division.count > 1 && work->level < 3;
    if (is_brief ? passes_optimize_across_files(module, &part->error)
                 : passes_optimize(module, work->level, &part->error))
        part->bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    LLVMContextDispose(context);
}

// A part's definition replaces the program's. Whatever else a part names stands for the program's
// symbol, or for what has replaced that.
static void choose_symbols(struct join *join)
{
    LLVMModuleRef program = join->modules.items[0];
    ARRAY_FOR_EACH (module, join->modules)
        FOR_EACH_SYMBOL (global, *module)
            if (*module != program && is_shared_symbol(global) && !is_reference(global))
                pointer_map_set(&join->chosen, find_global(program, ir_name(global)), global);
    ARRAY_FOR_EACH (module, join->modules) {
        FOR_EACH_SYMBOL (global, *module) {
            if (*module == program || !is_reference(global))
                continue;
            LLVMValueRef original = find_global(program, ir_name(global));
            if (!original) // an intrinsic that the optimiser has brought in
                original =
                    LLVMAddFunction(program, ir_name(global), LLVMGlobalGetValueType(global));
            LLVMValueRef chosen = pointer_map_get(&join->chosen, original);
            pointer_map_set(&join->chosen, global, chosen ? chosen : original);
        }
    }
}

static bool reunite(const struct work *work, LLVMModuleRef *program, struct error *error)
{
    struct join join = {0};
    ARRAY_PUSH(join.modules, *program);
    for (unsigned index = 0; index < work->division.count; index++) {
        const struct part *part = &work->parts[index];
        if (!part->bitcode) {
            free(join.modules.items);
            return FAIL(error, "%s", part->error.message);
        }
        ARRAY_PUSH(join.modules, read_own_bitcode(LLVMGetModuleContext(*program), part->bitcode));
    }
    choose_symbols(&join);
    ARRAY_PUSH(join.roots, find_global(*program, "_start"));
    *program = join_modules(&join);
    FOR_EACH_SYMBOL (global, *program)
        if (is_shared_symbol(global) && !is_reference(global) &&
            strcmp(ir_name(global), "_start") != 0)
            LLVMSetLinkage(global, LLVMInternalLinkage);
    return true;
}

bool optimise_program(LLVMModuleRef *program, unsigned level, unsigned part_count,
                      struct error *error)
{
    struct work work = {.level = level};
    if (level > 0)
        work.division = divide_program(*program, part_count);
    if (!work.division.count)
        return passes_optimize(*program, level, error);

    publish_shared_symbols(*program, &work.division);
    work.whole = LLVMWriteBitcodeToMemoryBuffer(*program);
    AUTO_FREE struct part *parts = work.parts = allocate(work.division.count, sizeof *parts);
    run_in_parallel(work.division.count, optimise_part, &work);
    return reunite(&work, program, error);
}

#include "translator/program.h"

#include "protocol/cpu.h"

#include <ctype.h>
#include <stdio.h>

// Vector code does better on arrays that do not straddle cache lines needlessly.
static uint32_t alignment_of(const struct pexe_global *global)
{
    uint32_t preferred = global->size >= 256 ? 64 : global->size >= 16 ? 16 : 1;
    return global->alignment > preferred ? global->alignment : preferred;
}

static bool is_all_zero(const struct pexe_module *module, const struct pexe_global *global)
{
    for (uint32_t i = 0; i < global->initializer_count; i++)
        if (module->initializers.items[global->first_initializer + i].kind != PEXE_ZEROES)
            return false;
    return true;
}

static uint64_t place_globals(struct program *program, uint64_t address, bool zeroed)
{
    const struct pexe_module *module = program->module;
    for (size_t i = 0; i < module->globals.count; i++) {
        const struct pexe_global *global = &module->globals.items[i];
        if (is_all_zero(module, global) != zeroed)
            continue;
        address = align_up(address, alignment_of(global));
        program->global_addresses[i] = (uint32_t)address;
        address += global->size;
    }
    return address;
}

bool program_lay_out(struct program *program, const struct pexe_module *module,
                     enum image_target target, uint64_t cpu_features, struct error *error)
{
    uint32_t function_count = (uint32_t)module->functions.count;
    *program = (struct program){
        .module = module,
        .target = target,
        .cpu_features = cpu_features,
        .function_count = function_count,
        .routine_count = function_count + 2 * (uint32_t)module->signatures.count,
        .global_addresses = allocate(module->globals.count, sizeof(uint32_t)),
        .data_start = (uint32_t)align_up(GUEST_FUNCTION_BASE +
                                             (uint64_t)function_count * GUEST_FUNCTION_STRIDE,
                                         GUEST_PAGE_SIZE),
    };
    // Zeroed globals go last, so that starting a guest touches as few pages as it can.
    uint64_t end = place_globals(program, place_globals(program, program->data_start, false), true);

    uint64_t memory_size = image_target_is_32_bit(target) ? GUEST_32_BIT_MEMORY_SIZE : 4 * GIB;
    uint64_t limit = memory_size / 4 * 3;
    if (end > limit)
        return FAIL(error, "the globals need %llu MiB, and the limit on %s is %llu MiB",
                    (unsigned long long)(end >> 20), cpu_target_name(target),
                    (unsigned long long)(limit >> 20));
    program->data_end = (uint32_t)end;
    return true;
}

void program_number_places(struct program *program)
{
    uint32_t *places = allocate((size_t)program->function_count + 1, sizeof *places);
    places[0] = 1;
    for (uint32_t i = 0; i < program->function_count; i++)
        places[i + 1] = places[i] + program->module->functions.items[i].instruction_count;
    program->first_places = places;
}

uint32_t program_address(const struct program *program, uint32_t value)
{
    if (value < program->function_count)
        return GUEST_FUNCTION_BASE + value * GUEST_FUNCTION_STRIDE;
    return program->global_addresses[value - program->function_count];
}

uint32_t program_glue_routine(const struct program *program, enum routine_kind kind,
                              uint32_t signature)
{
    return program->function_count + 2 * signature + (kind == ROUTINE_PACKER);
}

enum routine_kind program_routine_kind(const struct program *program, uint32_t routine)
{
    if (routine < program->function_count)
        return ROUTINE_FUNCTION;
    return (routine - program->function_count) % 2 ? ROUTINE_PACKER : ROUTINE_ADAPTER;
}

uint32_t program_routine_signature(const struct program *program, uint32_t routine)
{
    if (routine < program->function_count)
        return program->module->functions.items[routine].signature;
    return (routine - program->function_count) / 2;
}

bool program_routine_has_code(const struct program *program, uint32_t routine)
{
    return routine >= program->function_count ||
           program->module->functions.items[routine].intrinsic == PEXE_NOT_INTRINSIC;
}

struct routine_symbol program_routine_symbol(const struct program *program, uint32_t routine)
{
    enum routine_kind kind = program_routine_kind(program, routine);
    const char *name = kind == ROUTINE_ADAPTER  ? "adapter"
                       : kind == ROUTINE_PACKER ? "packer"
                                                : program->module->functions.items[routine].name;
    struct routine_symbol symbol;
    snprintf(symbol.text, sizeof symbol.text, "f%u%s%s", routine, name ? "." : "",
             name ? name : "");
    for (char *letter = symbol.text; *letter; letter++)
        if (!isalnum((unsigned char)*letter) && *letter != '.')
            *letter = '_';
    return symbol;
}

bool program_parse_routine_symbol(const struct program *program, const char *symbol,
                                  uint32_t *routine)
{
    if (symbol[0] != 'f' || !isdigit((unsigned char)symbol[1]))
        return false;
    *routine = (uint32_t)strtoul(symbol + 1, NULL, 10);
    return *routine < program->routine_count;
}

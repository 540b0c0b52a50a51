#include "translator/llvm/lower/lowering.h"

#include <stdio.h>
#include <string.h>

const struct support_symbol support_symbols[] = {
    {"support_trap", SUPPORT_TRAP},
    {"support_call", SUPPORT_CALL},
    {"support_run_resumable", SUPPORT_RUN_RESUMABLE},
    {"support_longjmp", SUPPORT_LONGJMP},
    {"support_memmove", SUPPORT_MEMMOVE},
    {"memcpy", SUPPORT_MEMMOVE},
    {"memmove", SUPPORT_MEMMOVE},
    {"memset", SUPPORT_MEMSET},
    {"support_fmod", SUPPORT_FMOD},
    {"support_fmodf", SUPPORT_FMODF},
    {0},
};

static LLVMTypeRef create_type(LLVMContextRef context, enum pexe_type type)
{
    const struct pexe_type_facts *facts = &pexe_types[type];
    if (type == PEXE_VOID)
        return LLVMVoidTypeInContext(context);
    LLVMTypeRef element = !facts->is_float ? LLVMIntTypeInContext(context, facts->element_bits)
                          : facts->element_bits == 32 ? LLVMFloatTypeInContext(context)
                                                      : LLVMDoubleTypeInContext(context);
    return facts->lanes > 1 ? LLVMVectorType(element, facts->lanes) : element;
}

static void add_flag(struct emitter *emit, const char *name, uint64_t value)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    emit->attributes[emit->attribute_count++] = LLVMCreateEnumAttribute(emit->context, kind, value);
}

static void add_setting(struct emitter *emit, const char *name, const char *value)
{
    emit->attributes[emit->attribute_count++] = LLVMCreateStringAttribute(
        emit->context, name, (unsigned)strlen(name), value, (unsigned)strlen(value));
}

static void choose_attributes(struct emitter *emit)
{
    enum {
        ASYNCHRONOUS = 2
    }; // a trap's backtrace can start at any instruction
    add_flag(emit, "nounwind", 0);
    add_flag(emit, "uwtable", ASYNCHRONOUS);
    add_flag(emit, "null_pointer_is_valid", 0);
    add_setting(emit, "tune-cpu", emit->machine->cpu);
    add_setting(emit, "min-legal-vector-width", "0");
    if (emit->target->probes_stack) {
        add_setting(emit, "probe-stack", "inline-asm");
    } else {
        AUTO_FREE char *limit = allocate_text("%u", GUEST_ARMV7_STACK_GUARD_SIZE / 2);
        add_setting(emit, "warn-stack-size", limit);
    }
}

static LLVMValueRef declare_bytes(struct emitter *emit, const char *name)
{
    LLVMValueRef global = LLVMAddGlobal(emit->module, LLVMArrayType2(emit->i8, 0), name);
    LLVMSetVisibility(global, LLVMHiddenVisibility);
    return global;
}

static void prepare(struct emitter *emit)
{
    for (enum pexe_type type = 0; type < PEXE_TYPE_COUNT; type++)
        emit->types[type] = create_type(emit->context, type);
    emit->i8 = emit->types[PEXE_I8];
    emit->i32 = emit->types[PEXE_I32];
    emit->i64 = emit->types[PEXE_I64];
    emit->pointer = LLVMPointerTypeInContext(emit->context, 0);
    emit->address = LLVMIntTypeInContext(emit->context, emit->target->address_bits);
    emit->guest_memory = declare_bytes(emit, SYMBOL_GUEST_MEMORY);
    emit->image = declare_bytes(emit, SYMBOL_IMAGE);
    choose_attributes(emit);
}

void lower_unit(const struct program *program, const struct machine *machine,
                const struct unit *unit, LLVMModuleRef module)
{
    LLVMContextRef context = LLVMGetModuleContext(module);
    struct emitter emit = {
        .program = program,
        .machine = machine,
        .target = machine->target,
        .unit = unit,
        .context = context,
        .module = module,
        .builder = LLVMCreateBuilderInContext(context),
    };
    prepare(&emit);
    begin_describing(&emit);
    for (uint32_t i = 0; i < unit->routine_count; i++) {
        uint32_t routine = unit->routines ? unit->routines[i] : unit->first_routine + i;
        if (!program_routine_has_code(program, routine))
            continue;
        switch (program_routine_kind(program, routine)) {
        case ROUTINE_FUNCTION: lower_function(&emit, routine); break;
        case ROUTINE_ADAPTER: lower_adapter(&emit, routine); break;
        case ROUTINE_PACKER: lower_packer(&emit, routine); break;
        }
    }
    while (emit.wanted_copies.count > 0)
        lower_quick_copy(&emit, emit.wanted_copies.items[--emit.wanted_copies.count]);
    free(emit.wanted_copies.items);
    free(emit.quick_copies.entries);
    end_describing(&emit);
    LLVMDisposeBuilder(emit.builder);
}

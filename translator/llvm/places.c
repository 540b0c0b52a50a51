#include "translator/llvm/places.h"

#include "base/common.h"
#include "base/memory.h"
#include "base/pointer_map.h"

#include <string.h>

static void add_flag(LLVMModuleRef module, const char *name, unsigned value)
{
    LLVMTypeRef type = LLVMInt32TypeInContext(LLVMGetModuleContext(module));
    LLVMAddModuleFlag(module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                      LLVMValueAsMetadata(LLVMConstInt(type, value, false)));
}

struct stand_in_source stand_in_source_open(LLVMModuleRef module, unsigned dwarf_version,
                                            LLVMDWARFEmissionKind detail)
{
    static const char name[] = "pexe";
    add_flag(module, "Debug Info Version", LLVMDebugMetadataVersion());
    add_flag(module, "Dwarf Version", dwarf_version);
    LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
    LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, name, strlen(name), "", 0);
    LLVMDIBuilderCreateCompileUnit(builder, LLVMDWARFSourceLanguageC, file, "", 0, false, "", 0, 0,
                                   "", 0, detail, 0, false, false, "", 0, "", 0);
    return (struct stand_in_source){
        builder, file, LLVMDIBuilderCreateSubroutineType(builder, file, NULL, 0, LLVMDIFlagZero)};
}

LLVMMetadataRef stand_in_source_add_function(const struct stand_in_source *source, const char *name,
                                             unsigned line)
{
    return LLVMDIBuilderCreateFunction(source->builder, source->file, name, strlen(name), "", 0,
                                       source->file, line, source->type, true, true, line,
                                       LLVMDIFlagZero, false);
}

void stand_in_source_close(struct stand_in_source *source)
{
    LLVMDIBuilderFinalize(source->builder);
    LLVMDisposeDIBuilder(source->builder);
}

struct preparation {
    LLVMModuleRef module;
    LLVMContextRef context;
    struct pointer_map columns; // of the locations of inlined calls
};

// Returns zero if the columns, which have 16 bits, have run out.
static uint32_t number_caller(struct preparation *preparation, LLVMMetadataRef call)
{
    uint32_t column = 0;
    if (!call || pointer_map_get_number(&preparation->columns, call, &column))
        return column;
    uint32_t outer = number_caller(preparation, LLVMDILocationGetInlinedAt(call));
    if (preparation->columns.count == UINT16_MAX)
        return 0;
    column = (uint32_t)preparation->columns.count + 1;
    pointer_map_set_number(&preparation->columns, call, column);
    AUTO_FREE char *entry =
        allocate_text(".pushsection " PLACES_CALLER_SECTION "\n.long %u, %u\n.popsection",
                      LLVMDILocationGetLine(call), outer);
    LLVMAppendModuleInlineAsm(preparation->module, entry, strlen(entry));
    return column;
}

static bool can_trap_or_call(LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
    case LLVMStore:
    case LLVMCall:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return true;
    default: return false;
    }
}

// A load can become part of the machine instruction that uses it, which has the user's line.
static LLVMMetadataRef location_of_operands(LLVMValueRef instruction)
{
    if (LLVMIsAPHINode(instruction))
        return NULL;
    LLVMMetadataRef location = NULL;
    for (unsigned i = 0; i < ir_operand_count(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (!LLVMIsAInstruction(operand) || !LLVMInstructionGetDebugLoc(operand) ||
            LLVMGetInstructionParent(operand) != LLVMGetInstructionParent(instruction))
            continue;
        if (!location || LLVMIsALoadInst(operand))
            location = LLVMInstructionGetDebugLoc(operand);
    }
    return location;
}

static void prepare_instruction(struct preparation *preparation, LLVMMetadataRef subprogram,
                                LLVMValueRef instruction)
{
    if (!can_trap_or_call(instruction)) {
        LLVMInstructionSetDebugLoc(instruction, location_of_operands(instruction));
        return;
    }
    LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
    unsigned place = location ? LLVMDILocationGetLine(location) : 0;
    unsigned column = place ? number_caller(preparation, LLVMDILocationGetInlinedAt(location)) : 0;
    LLVMInstructionSetDebugLoc(
        instruction,
        LLVMDIBuilderCreateDebugLocation(preparation->context, place, column, subprogram, NULL));
}

void places_prepare_for_code_generator(LLVMModuleRef module)
{
    struct preparation preparation = {.module = module, .context = LLVMGetModuleContext(module)};
    FOR_EACH_FUNCTION (function, module) {
        LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
        if (!subprogram)
            continue;
        FOR_EACH_BLOCK (block, function)
            FOR_EACH_INSTRUCTION (instruction, block)
                prepare_instruction(&preparation, subprogram, instruction);
    }
    free(preparation.columns.entries);
}

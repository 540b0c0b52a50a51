#include "translator/llvm/link/orc.h"

#include "translator/llvm/link/object.h"
#include "translator/llvm/llvm_error.h"

#include <llvm-c/OrcEE.h>
#include <string.h>

static uint8_t *allocate_code(void *data, uintptr_t size, unsigned alignment, unsigned id,
                              const char *name)
{
    (void)id;
    struct orc *orc = data;
    uint32_t offset = image_reserve(orc->image, size, alignment);
    for (uint32_t i = 0; i < object_section_count(orc->object); i++)
        if (strcmp(object_section(orc->object, i).name, name) == 0)
            orc->section_offsets[i] = offset;
    return image_at(orc->image, offset);
}

static uint8_t *allocate_data(void *data, uintptr_t size, unsigned alignment, unsigned id,
                              const char *name, LLVMBool is_read_only)
{
    (void)is_read_only;
    return allocate_code(data, size, alignment, id, name);
}

// Nothing runs in this process, so no memory needs protecting, and the image outlives ORC.
static LLVMBool finalize_memory(void *data, char **message)
{
    (void)data;
    (void)message;
    return false;
}

static void keep_memory(void *data)
{
    (void)data;
}

static void *share_context(void *data)
{
    return data;
}

static LLVMOrcObjectLayerRef create_layer(void *data, LLVMOrcExecutionSessionRef session,
                                          const char *triple)
{
    (void)triple;
    return LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
        session, data, share_context, keep_memory, allocate_code, allocate_data, finalize_memory,
        keep_memory);
}

// The first failure is the cause of the rest.
static void note_failure(void *data, LLVMErrorRef failure)
{
    struct orc *orc = data;
    if (orc->has_failed)
        LLVMConsumeError(failure);
    else
        orc->has_failed = !check_llvm(failure, "linking", orc->error);
}

static void note_lookup(LLVMErrorRef failure, LLVMOrcCSymbolMapPairs symbols, size_t count,
                        void *data)
{
    (void)symbols;
    (void)count;
    if (failure)
        note_failure(data, failure);
}

bool orc_open(struct orc *orc, struct image *image, struct error *error)
{
    *orc = (struct orc){.image = image, .error = error};
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMTargetMachineRef generator = machine_create_generator(image->machine, 0);
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
        builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(generator));
    LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_layer, orc);
    if (!check_llvm(LLVMOrcCreateLLJIT(&orc->jit, builder), "starting ORC", error))
        return false;

    // LLJIT's main library would quietly resolve a missing symbol from this process.
    LLVMOrcExecutionSessionRef session = LLVMOrcLLJITGetExecutionSession(orc->jit);
    LLVMOrcExecutionSessionSetErrorReporter(session, note_failure, orc);
    orc->library = LLVMOrcExecutionSessionCreateBareJITDylib(session, "image");
    LLVMOrcCSymbolMapPair base = {LLVMOrcExecutionSessionIntern(session, SYMBOL_IMAGE),
                                  {.Address = (uintptr_t)image->bytes}};
    return check_llvm(LLVMOrcJITDylibDefine(orc->library, LLVMOrcAbsoluteSymbols(&base, 1)),
                      "starting ORC", error);
}

void orc_close(struct orc *orc)
{
    if (orc->jit)
        LLVMConsumeError(LLVMOrcDisposeLLJIT(orc->jit));
}

// ORC links an object when one of its symbols is first looked up, and on this thread.
static void materialise(struct orc *orc, const char *symbol)
{
    LLVMOrcExecutionSessionRef session = LLVMOrcLLJITGetExecutionSession(orc->jit);
    LLVMOrcCJITDylibSearchOrderElement where = {orc->library,
                                                LLVMOrcJITDylibLookupFlagsMatchAllSymbols};
    LLVMOrcCLookupSetElement what = {LLVMOrcExecutionSessionIntern(session, symbol),
                                     LLVMOrcSymbolLookupFlagsRequiredSymbol};
    LLVMOrcExecutionSessionLookup(session, LLVMOrcLookupKindStatic, &where, 1, &what, 1,
                                  note_lookup, orc);
    LLVMOrcReleaseSymbolStringPoolEntry(what.Name);
}

bool orc_load(struct orc *orc, struct contents object, const char *symbol,
              uint32_t *section_offsets, struct error *error)
{
    orc->object = object;
    orc->section_offsets = section_offsets;
    orc->error = error;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange((const char *)object.data,
                                                                       object.size, "unit", false);
    LLVMOrcResourceTrackerRef tracker = LLVMOrcJITDylibCreateResourceTracker(orc->library);
    LLVMErrorRef failure = LLVMOrcLLJITAddObjectFileWithRT(orc->jit, tracker, buffer);
    if (failure)
        note_failure(orc, failure);
    else
        materialise(orc, symbol);

    // Once ORC forgets the object, a later tier can define the same symbols.
    if ((failure = LLVMOrcResourceTrackerRemove(tracker)))
        note_failure(orc, failure);
    LLVMOrcReleaseResourceTracker(tracker);
    return !orc->has_failed && image_check_size(orc->image, error);
}

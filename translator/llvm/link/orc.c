#include "translator/llvm/link/orc.h"

#include "translator/llvm/link/object.h"
#include "translator/llvm/llvm_error.h"
#include "translator/llvm/lower/lower.h"

#include <assert.h>
#include <llvm-c/OrcEE.h>
#include <string.h>

// ORC asks for each section's size, plus room for a stub for each relocation, which is less than
// the relocation takes in the object. It may pad a section too.
void section_layout_begin(struct section_layout *layout, struct contents object)
{
    uint32_t count = object_section_count(object);
    *layout = (struct section_layout){
        .size = IMAGE_UNIT_ALIGNMENT, // the unit's header
        .capacity = 2 * object.size + ((size_t)count + 1) * SECTION_LAYOUT_ALIGNMENT,
        .alignment = IMAGE_UNIT_ALIGNMENT,
        .offsets = allocate(count, sizeof *layout->offsets),
    };
    layout->allocation = allocate(layout->capacity + SECTION_LAYOUT_ALIGNMENT, 1);
    layout->bytes =
        (uint8_t *)layout->allocation + -(uintptr_t)layout->allocation % SECTION_LAYOUT_ALIGNMENT;
}

uint8_t *section_layout_place(struct section_layout *layout, uint32_t section, size_t size,
                              size_t alignment)
{
    size_t offset = (size_t)align_up(layout->size, alignment ? alignment : 1);
    assert(alignment <= SECTION_LAYOUT_ALIGNMENT && offset + size <= layout->capacity);
    layout->size = offset + size;
    layout->offsets[section] = (uint32_t)offset;
    if (alignment > layout->alignment)
        layout->alignment = (uint32_t)alignment;
    return layout->bytes + offset;
}

void section_layout_free(struct section_layout *layout)
{
    free(layout->allocation);
    free(layout->offsets);
}

// A section that ORC makes up itself is entered as the null section, number zero.
static uint8_t *allocate_code(void *data, uintptr_t size, unsigned alignment, unsigned id,
                              const char *name)
{
    (void)id;
    struct orc *orc = data;
    uint32_t section = object_section_count(orc->object) - 1;
    while (section > 0 && strcmp(object_section(orc->object, section).name, name) != 0)
        section--;
    return section_layout_place(orc->layout, section, size, alignment);
}

static uint8_t *allocate_data(void *data, uintptr_t size, unsigned alignment, unsigned id,
                              const char *name, LLVMBool is_read_only)
{
    (void)is_read_only;
    return allocate_code(data, size, alignment, id, name);
}

// Nothing runs in this process, so no memory needs protecting, and the layout is ours to free.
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

bool orc_open(struct orc *orc, const struct machine *machine, struct error *error)
{
    *orc = (struct orc){.error = error};
    LLVMOrcLLJITBuilderRef builder = LLVMOrcCreateLLJITBuilder();
    LLVMTargetMachineRef generator = machine_create_generator(machine, 0);
    LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(
        builder, LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(generator));
    LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_layer, orc);
    if (!check_llvm(LLVMOrcCreateLLJIT(&orc->jit, builder), "starting ORC", error))
        return false;

    // LLJIT's main library would quietly resolve a missing symbol from this process.
    LLVMOrcExecutionSessionRef session = LLVMOrcLLJITGetExecutionSession(orc->jit);
    LLVMOrcExecutionSessionSetErrorReporter(session, note_failure, orc);
    orc->library = LLVMOrcExecutionSessionCreateBareJITDylib(session, "image");
    // ORC needs only the low bits of the image's address, so the start of any page will do.
    LLVMOrcCSymbolMapPair base = {LLVMOrcExecutionSessionIntern(session, SYMBOL_IMAGE),
                                  {.Address = SECTION_LAYOUT_ALIGNMENT}};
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
              struct section_layout *layout, struct error *error)
{
    orc->object = object;
    orc->layout = layout;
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
    return !orc->has_failed;
}

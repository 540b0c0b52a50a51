// Flattens a global's initializer into runs of zeroes, runs of bytes, and addresses.
#include "pexe/limits.h"
#include "pexe/llvm/importer.h"

#include <inttypes.h>

enum {
    MAX_NESTING = 256,
    LONGEST_INLINE_GAP = 8, // a record of its own would take about as much
};

struct flattener {
    struct importer *importer;
    struct pexe_global *global; // its size counts what has been placed, `bytes` too
    ARRAY(uint8_t) bytes;       // the run that is still growing
};

static void add_initializer(struct flattener *flattener, struct pexe_initializer initializer)
{
    ARRAY_PUSH(flattener->importer->module.initializers, initializer);
    flattener->global->initializer_count++;
}

static void end_bytes(struct flattener *flattener)
{
    if (!flattener->bytes.count)
        return;
    add_initializer(flattener,
                    (struct pexe_initializer){PEXE_BYTES, (uint32_t)flattener->bytes.count,
                                              .bytes = flattener->bytes.items});
    flattener->bytes.items = NULL;
    flattener->bytes.count = 0;
}

static void add_byte(struct flattener *flattener, uint8_t byte)
{
    ARRAY_PUSH(flattener->bytes, byte);
    flattener->global->size++;
}

static void fill_to(struct flattener *flattener, uint64_t offset)
{
    uint32_t gap = (uint32_t)offset - flattener->global->size;
    if (flattener->bytes.count && gap <= LONGEST_INLINE_GAP) {
        while (gap--)
            add_byte(flattener, 0);
    } else if (gap) {
        end_bytes(flattener);
        add_initializer(flattener, (struct pexe_initializer){PEXE_ZEROES, .size = gap});
        flattener->global->size += gap;
    }
}

static bool place_scalar(struct flattener *flattener, LLVMValueRef constant, uint64_t offset)
{
    struct folded folded;
    if (!fold_constant(flattener->importer, constant, &folded))
        return fail_at(flattener->importer->error, constant);
    fill_to(flattener, offset);
    uint32_t size =
        (uint32_t)LLVMStoreSizeOfType(flattener->importer->layout, LLVMTypeOf(constant));
    if (folded.has_base) {
        end_bytes(flattener);
        add_initializer(flattener, (struct pexe_initializer){PEXE_ADDRESS, size, NULL, folded.base,
                                                             (uint32_t)folded.bits});
        flattener->global->size += size;
        return true;
    }
    for (uint32_t i = 0; i < size; i++)
        add_byte(flattener, (uint8_t)(folded.bits >> 8 * i));
    return true;
}

static void place_string(struct flattener *flattener, LLVMValueRef constant, uint64_t offset)
{
    size_t size;
    const char *bytes = LLVMGetAsString(constant, &size);
    fill_to(flattener, offset);
    for (size_t i = 0; i < size; i++)
        add_byte(flattener, (uint8_t)bytes[i]);
}

// Zeroes are skipped: they are filled in when something comes after them.
static bool place(struct flattener *flattener, LLVMValueRef constant, uint64_t offset,
                  unsigned depth)
{
    LLVMTargetDataRef layout = flattener->importer->layout;
    LLVMTypeRef type = LLVMTypeOf(constant);
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    if (LLVMIsNull(constant) || LLVMIsUndef(constant))
        return true;
    if (depth == MAX_NESTING)
        return FAIL(flattener->importer->error, "an initializer nests over %d deep", MAX_NESTING);
    if (LLVMIsAConstantDataArray(constant) && LLVMIsConstantString(constant)) {
        place_string(flattener, constant, offset);
        return true;
    }
    if (!LLVMIsAConstantStruct(constant) && !LLVMIsAConstantArray(constant) &&
        !LLVMIsAConstantVector(constant) && !LLVMIsAConstantDataSequential(constant))
        return place_scalar(flattener, constant, offset);

    uint64_t stride =
        kind == LLVMStructTypeKind ? 0 : LLVMABISizeOfType(layout, LLVMGetElementType(type));
    if (kind == LLVMVectorTypeKind &&
        LLVMSizeOfTypeInBits(layout, LLVMGetElementType(type)) != 8 * stride)
        return FAIL(flattener->importer->error, "a vector in memory must have whole-byte lanes");
    LLVMValueRef element;
    for (unsigned i = 0; (element = LLVMGetAggregateElement(constant, i)); i++) {
        uint64_t within =
            kind == LLVMStructTypeKind ? LLVMOffsetOfElement(layout, type, i) : i * stride;
        if (offset + within < flattener->global->size || within > PEXE_MAX_GLOBALS_SIZE)
            return FAIL(flattener->importer->error, "an initializer's size overflows");
        if (!place(flattener, element, offset + within, depth + 1))
            return false;
    }
    return true;
}

bool import_global(struct importer *importer, LLVMValueRef variable, struct pexe_global *global)
{
    LLVMTypeRef type = LLVMGlobalGetValueType(variable);
    uint64_t size = LLVMABISizeOfType(importer->layout, type);
    if (LLVMIsThreadLocal(variable))
        return FAIL(importer->error, "a thread-local variable is outside the ABI");
    if (size > PEXE_MAX_GLOBALS_SIZE)
        return FAIL(importer->error, "the globals take more than %" PRIu64 " GiB",
                    PEXE_MAX_GLOBALS_SIZE / GIB);
    *global = (struct pexe_global){
        .name = global->name,
        .alignment = LLVMGetAlignment(variable),
        .is_constant = LLVMIsGlobalConstant(variable),
        .first_initializer = (uint32_t)importer->module.initializers.count,
    };
    if (!global->alignment && LLVMABIAlignmentOfType(importer->layout, type) > 1)
        global->alignment = LLVMABIAlignmentOfType(importer->layout, type);

    struct flattener flattener = {.importer = importer, .global = global};
    bool ok = place(&flattener, LLVMGetInitializer(variable), 0, 0);
    if (ok)
        fill_to(&flattener, size);
    end_bytes(&flattener);
    if (!global->initializer_count)
        add_initializer(&flattener, (struct pexe_initializer){.kind = PEXE_ZEROES});
    return ok;
}

#include "simplify/ir/attributes.h"
#include "base/common.h"
#include "base/memory.h"

#include <string.h>

static unsigned kind_of(const char *name)
{
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

static LLVMContextRef context_of(LLVMValueRef value)
{
    return LLVMGetTypeContext(LLVMTypeOf(value));
}

static void add(LLVMValueRef holder, unsigned index, LLVMAttributeRef attribute)
{
    if (LLVMIsAFunction(holder))
        LLVMAddAttributeAtIndex(holder, index, attribute);
    else
        LLVMAddCallSiteAttribute(holder, index, attribute);
}

static void remove_kind(LLVMValueRef holder, unsigned index, unsigned kind)
{
    if (LLVMIsAFunction(holder))
        LLVMRemoveEnumAttributeAtIndex(holder, index, kind);
    else
        LLVMRemoveCallSiteEnumAttribute(holder, index, kind);
}

// Returns an array for free() that ends with null.
static LLVMAttributeRef *list(LLVMValueRef holder, unsigned index)
{
    bool is_function = LLVMIsAFunction(holder);
    unsigned count = is_function ? LLVMGetAttributeCountAtIndex(holder, index)
                                 : LLVMGetCallSiteAttributeCount(holder, index);
    LLVMAttributeRef *attributes = allocate(count + 1, sizeof *attributes);
    if (is_function)
        LLVMGetAttributesAtIndex(holder, index, attributes);
    else
        LLVMGetCallSiteAttributes(holder, index, attributes);
    return attributes;
}

LLVMAttributeRef ir_attribute(LLVMValueRef holder, unsigned index, const char *name)
{
    if (LLVMIsAFunction(holder))
        return LLVMGetEnumAttributeAtIndex(holder, index, kind_of(name));
    LLVMAttributeRef attribute = LLVMGetCallSiteEnumAttribute(holder, index, kind_of(name));
    LLVMValueRef callee = LLVMGetCalledValue(holder);
    if (!attribute && LLVMIsAFunction(callee) &&
        LLVMGlobalGetValueType(callee) == LLVMGetCalledFunctionType(holder))
        return ir_attribute(callee, index, name);
    return attribute;
}

void ir_add_attribute(LLVMValueRef holder, unsigned index, const char *name, uint64_t value)
{
    add(holder, index, LLVMCreateEnumAttribute(context_of(holder), kind_of(name), value));
}

void ir_add_type_attribute(LLVMValueRef holder, unsigned index, const char *name, LLVMTypeRef type)
{
    add(holder, index, LLVMCreateTypeAttribute(context_of(holder), kind_of(name), type));
}

void ir_remove_attribute(LLVMValueRef holder, unsigned index, const char *name)
{
    remove_kind(holder, index, kind_of(name));
}

void ir_clear_attributes(LLVMValueRef holder, unsigned index)
{
    AUTO_FREE LLVMAttributeRef *attributes = list(holder, index);
    for (LLVMAttributeRef *attribute = attributes; *attribute; attribute++) {
        if (!LLVMIsStringAttribute(*attribute)) {
            remove_kind(holder, index, LLVMGetEnumAttributeKind(*attribute));
            continue;
        }
        unsigned length;
        const char *key = LLVMGetStringAttributeKind(*attribute, &length);
        if (LLVMIsAFunction(holder))
            LLVMRemoveStringAttributeAtIndex(holder, index, key, length);
        else
            LLVMRemoveCallSiteStringAttribute(holder, index, key, length);
    }
}

static bool copy(LLVMValueRef to, unsigned to_index, LLVMValueRef from, unsigned from_index)
{
    AUTO_FREE LLVMAttributeRef *attributes = list(from, from_index);
    for (LLVMAttributeRef *attribute = attributes; *attribute; attribute++)
        add(to, to_index, *attribute);
    return *attributes;
}

void ir_copy_attributes(LLVMValueRef to, unsigned to_index, LLVMValueRef from, unsigned from_index)
{
    static const char *const untrue[] = {"memory", "speculatable", "allocsize", "returned"};
    bool has_any = copy(to, to_index, from, from_index);
    for (size_t i = 0; has_any && i < COUNT_OF(untrue); i++)
        ir_remove_attribute(to, to_index, untrue[i]);
}

void ir_copy_all_attributes(LLVMValueRef to, LLVMValueRef from)
{
    copy(to, FUNCTION_ATTRIBUTES, from, FUNCTION_ATTRIBUTES);
    for (unsigned index = RESULT_ATTRIBUTES; index <= LLVMCountParams(from); index++)
        copy(to, index, from, index);
}

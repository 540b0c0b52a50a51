#include "runtime/calls/native.h"

#include <string.h>

static ffi_type *native_type(char type)
{
    switch (type) {
    case TYPE_VOID: return &ffi_type_void;
    case TYPE_I32: return &ffi_type_sint32;
    case TYPE_I64: return &ffi_type_sint64;
    case TYPE_FLOAT: return &ffi_type_float;
    case TYPE_DOUBLE: return &ffi_type_double;
    default: return &ffi_type_pointer;
    }
}

bool native_prepare(ffi_cif *interface, ffi_type **types, const struct signature *signature)
{
    _Static_assert(sizeof(size_t) == sizeof(unsigned long), "a size is passed as a long");
    unsigned count = 0;
    for (const char *type = signature->parameters; *type; type++) {
        types[count++] = native_type(*type);
        if (type_is_buffer(*type))
            types[count++] = &ffi_type_ulong;
    }
    return ffi_prep_cif(interface, FFI_DEFAULT_ABI, count, native_type(signature->result), types) ==
           FFI_OK;
}

uint64_t word_from_value(char type, pnacl_value value)
{
    switch (type) {
    case TYPE_VOID: return 0;
    case TYPE_I32:
    case TYPE_FLOAT: return (uint32_t)value.i32;
    default: return (uint64_t)value.i64;
    }
}

pnacl_value value_from_word(char type, uint64_t word)
{
    pnacl_value value;
    memset(&value, 0, sizeof value);
    value.i64 = (int64_t)word_from_value(type, (pnacl_value){.i64 = (int64_t)word});
    return value;
}

// The numbers of the file format, which the reader and the writer share.
#pragma once

#include <stdint.h>

// The magic, one field in eight bytes, and that field: version 2.
#define PEXE_HEADER "PEXE\1\0\10\0\21\0\4\0\2\0\0\0"

enum {
    PEXE_HEADER_SIZE = sizeof PEXE_HEADER - 1,
    PEXE_HEADER_VERSION_OFFSET = 12,
    WIRE_MODULE_VERSION = 1,
    WIRE_EXTERNAL_LINKAGE = 0,
    WIRE_INTERNAL_LINKAGE = 3,
};

enum wire_block {
    BLOCK_INFO = 0,
    BLOCK_MODULE = 8,
    BLOCK_CONSTANTS = 11,
    BLOCK_FUNCTION = 12,
    BLOCK_SYMBOLS = 14,
    BLOCK_TYPES = 17,
    BLOCK_GLOBALS = 19,
    BLOCK_ID_COUNT
};

// Record codes, block by block.
enum {
    RECORD_SET_BLOCK = 1,

    RECORD_VERSION = 1,
    RECORD_FUNCTION = 8,

    RECORD_TYPE_COUNT = 1,
    RECORD_VOID_TYPE = 2,
    RECORD_FLOAT_TYPE = 3,
    RECORD_DOUBLE_TYPE = 4,
    RECORD_INTEGER_TYPE = 7,
    RECORD_VECTOR_TYPE = 12,
    RECORD_FUNCTION_TYPE = 21,

    RECORD_VARIABLE = 0,
    RECORD_COMPOUND = 1,
    RECORD_ZEROES = 2,
    RECORD_BYTES = 3,
    RECORD_ADDRESS = 4,
    RECORD_GLOBAL_COUNT = 5,

    RECORD_NAME = 1,

    RECORD_SET_TYPE = 1,
    RECORD_UNDEF = 3,
    RECORD_INTEGER = 4,
    RECORD_FLOAT = 6,

    RECORD_BLOCK_COUNT = 1,
    RECORD_BINARY = 2,
    RECORD_CAST = 3,
    RECORD_EXTRACT = 6,
    RECORD_INSERT = 7,
    RECORD_RETURN = 10,
    RECORD_BRANCH = 11,
    RECORD_SWITCH = 12,
    RECORD_UNREACHABLE = 15,
    RECORD_PHI = 16,
    RECORD_ALLOCA = 19,
    RECORD_LOAD = 20,
    RECORD_STORE = 24,
    RECORD_COMPARE = 28,
    RECORD_SELECT = 29,
    RECORD_CALL = 34,
    RECORD_FORWARD_TYPE = 43,
    RECORD_CALL_INDIRECT = 44,
};

// A signed value is stored as its magnitude, then its sign. "Minus zero" is INT64_MIN.
static inline uint64_t wire_encode_signed(int64_t value)
{
    return value < 0 ? -(uint64_t)value << 1 | 1 : (uint64_t)value << 1;
}

// Returns the two's complement bits.
static inline uint64_t wire_decode_signed(uint64_t stored)
{
    if (stored == 1)
        return UINT64_C(1) << 63;
    return stored & 1 ? -(stored >> 1) : stored >> 1;
}

static inline uint64_t wire_encode_alignment(uint32_t bytes)
{
    return bytes ? (uint64_t)__builtin_ctz(bytes) + 1 : 0;
}

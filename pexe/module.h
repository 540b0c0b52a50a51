// A pexe in memory. It does not depend on LLVM, and bodies stay encoded until they are asked for.
#pragma once

#include "base/common.h"
#include "base/memory.h"

enum pexe_type {
    PEXE_VOID,
    PEXE_I1,
    PEXE_I8,
    PEXE_I16,
    PEXE_I32,
    PEXE_I64,
    PEXE_FLOAT,
    PEXE_DOUBLE,
    PEXE_V4I1,
    PEXE_V8I1,
    PEXE_V16I1,
    PEXE_V16I8,
    PEXE_V8I16,
    PEXE_V4I32,
    PEXE_V4FLOAT,
    PEXE_TYPE_COUNT
};

struct pexe_type_facts {
    const char *name;       // as LLVM writes it
    enum pexe_type element; // the type itself for a scalar
    unsigned lanes;         // 1 for a scalar
    unsigned element_bits;
    bool is_float;
};

extern const struct pexe_type_facts pexe_types[PEXE_TYPE_COUNT];

// Overloads share a value: the declaration's signature tells them apart.
enum pexe_intrinsic {
    PEXE_NOT_INTRINSIC,
    PEXE_MEMCPY,
    PEXE_MEMMOVE,
    PEXE_MEMSET,
    PEXE_BSWAP,
    PEXE_CTPOP,
    PEXE_CTLZ,
    PEXE_CTTZ,
    PEXE_SQRT,
    PEXE_FABS,
    PEXE_STACKSAVE,
    PEXE_STACKRESTORE,
    PEXE_TRAP,
    PEXE_READ_TP,
    PEXE_SETJMP,
    PEXE_LONGJMP,
    PEXE_ATOMIC_LOAD,
    PEXE_ATOMIC_STORE,
    PEXE_ATOMIC_RMW,
    PEXE_ATOMIC_CMPXCHG,
    PEXE_ATOMIC_FENCE,
    PEXE_ATOMIC_FENCE_ALL,
    PEXE_ATOMIC_IS_LOCK_FREE,
};

// The next five enumerations have the values of the wire format.
enum pexe_memory_order {
    PEXE_ACQUIRE = 3,
    PEXE_RELEASE,
    PEXE_ACQUIRE_RELEASE,
    PEXE_SEQUENTIAL
};

enum pexe_atomic_operation {
    PEXE_ATOMIC_ADD = 1,
    PEXE_ATOMIC_SUB,
    PEXE_ATOMIC_OR,
    PEXE_ATOMIC_AND,
    PEXE_ATOMIC_XOR,
    PEXE_ATOMIC_EXCHANGE,
};

// On floats, ADD, SUB, MUL, SDIV and SREM are fadd, fsub, fmul, fdiv and frem.
enum pexe_binary_operation {
    PEXE_ADD,
    PEXE_SUB,
    PEXE_MUL,
    PEXE_UDIV,
    PEXE_SDIV,
    PEXE_UREM,
    PEXE_SREM,
    PEXE_SHL,
    PEXE_LSHR,
    PEXE_ASHR,
    PEXE_AND,
    PEXE_OR,
    PEXE_XOR,
};

enum pexe_cast {
    PEXE_TRUNC,
    PEXE_ZEXT,
    PEXE_SEXT,
    PEXE_FPTOUI,
    PEXE_FPTOSI,
    PEXE_UITOFP,
    PEXE_SITOFP,
    PEXE_FPTRUNC,
    PEXE_FPEXT,
    PEXE_BITCAST = 11,
};

// Predicates are numbered as LLVM's are. One for floats is the set of relations that satisfy it.
enum pexe_predicate {
    PEXE_FLOAT_EQUAL = 1,
    PEXE_FLOAT_GREATER = 2,
    PEXE_FLOAT_LESS = 4,
    PEXE_FLOAT_UNORDERED = 8,
    PEXE_LAST_FLOAT_PREDICATE = 15,

    PEXE_EQ = 32,
    PEXE_NE,
    PEXE_UGT,
    PEXE_UGE,
    PEXE_ULT,
    PEXE_ULE,
    PEXE_SGT,
    PEXE_SGE,
    PEXE_SLT,
    PEXE_SLE,
    PEXE_FIRST_INTEGER_PREDICATE = PEXE_EQ,
    PEXE_LAST_INTEGER_PREDICATE = PEXE_SLE
};

enum pexe_opcode {      // operands                 | detail
    PEXE_BINARY,        // left, right              | enum pexe_binary_operation
    PEXE_CAST,          // value                    | enum pexe_cast
    PEXE_COMPARE,       // left, right              | predicate
    PEXE_SELECT,        // condition, true, false
    PEXE_EXTRACT,       // vector, constant lane
    PEXE_INSERT,        // vector, element, constant lane
    PEXE_PHI,           // a value for each edge
    PEXE_ALLOCA,        // byte count               | alignment in bytes, or 0
    PEXE_LOAD,          // address                  | alignment in bytes
    PEXE_STORE,         // address, value           | alignment in bytes
    PEXE_CALL,          // function, arguments      | the function's signature
    PEXE_CALL_INDIRECT, // address, arguments       | the signature that the call implies
    PEXE_RETURN,        // the result, if any
    PEXE_BRANCH,        // the condition, if any; the edges are true, then false
    PEXE_SWITCH,        // value; the edges are the default, then the cases
    PEXE_UNREACHABLE,
};

// Where a terminator goes, or where a phi's value comes from.
struct pexe_edge {
    uint32_t block;
    uint64_t case_value; // for a switch, zero-extended from its type
};

struct pexe_instruction {
    enum pexe_opcode opcode;
    enum pexe_type type; // of the result
    uint32_t result;     // a value id, unless the type is void
    uint32_t detail;
    uint32_t first_operand, operand_count; // in the body's operands
    uint32_t first_edge, edge_count;       // in the body's edges
    bool is_tail_call;
    uint64_t bit_offset; // of its record in the file, for messages
};

enum pexe_value_kind {
    PEXE_ARGUMENT,
    PEXE_CONSTANT,
    PEXE_UNDEF,
    PEXE_RESULT
};

struct pexe_value {
    enum pexe_value_kind kind;
    enum pexe_type type;
    union {
        uint64_t bits;        // of a constant, zero-extended
        uint32_t instruction; // that gives a result
    };
};

struct pexe_block {
    uint32_t first_instruction, instruction_count; // phis come first, and a terminator last
};

// Value ids count the module's functions, then its globals, then `values`. The id of a function or
// a global stands for its address, an i32.
struct pexe_body {
    uint32_t first_value_id;
    ARRAY(struct pexe_value) values; // arguments, constants, then results
    ARRAY(struct pexe_block) blocks;
    ARRAY(struct pexe_instruction) instructions;
    ARRAY(uint32_t) operands; // value ids
    ARRAY(struct pexe_edge) edges;
};

// No two of a module's signatures are equal.
struct pexe_signature {
    enum pexe_type result;
    uint32_t parameter_count;
    enum pexe_type *parameters;
};

struct pexe_function {
    char *name; // null if it was stripped; any bytes but zero
    uint32_t signature;
    enum pexe_intrinsic intrinsic; // every function that is no intrinsic has a body
    bool is_external;
    bool is_address_taken; // used other than by a direct call
    bool is_operation;     // a reserved one, with the right body: see operations/operation.h
    uint32_t instruction_count;
    uint64_t body_bit_offset;
};

enum pexe_initializer_kind {
    PEXE_ZEROES,
    PEXE_BYTES,
    PEXE_ADDRESS
};

struct pexe_initializer {
    enum pexe_initializer_kind kind;
    uint32_t size; // 4 for an address
    uint8_t *bytes;
    uint32_t value, addend; // the id of a function or a global; the sum wraps
};

struct pexe_global {
    char *name;
    uint32_t alignment; // in bytes, or 0
    uint32_t size;
    bool is_constant;
    uint32_t first_initializer, initializer_count;
};

struct pexe_signature_node;

struct pexe_module {
    ARRAY(struct pexe_signature) signatures; // those of indirect calls too
    ARRAY(struct pexe_function) functions;
    ARRAY(struct pexe_global) globals;
    ARRAY(struct pexe_initializer) initializers;
    ARRAY(struct pexe_signature_node) signature_trie;
    uint32_t start;                 // the function _start
    struct pexe_encoding *encoding; // what decoding a body needs
};

static inline uint32_t pexe_first_local_id(const struct pexe_module *module)
{
    return (uint32_t)(module->functions.count + module->globals.count);
}

// Of a function or a global; null if it has none.
static inline const char *pexe_name_of(const struct pexe_module *module, uint32_t id)
{
    return id < module->functions.count ? module->functions.items[id].name
                                        : module->globals.items[id - module->functions.count].name;
}

static inline enum pexe_type pexe_type_of(const struct pexe_body *body, uint32_t id)
{
    return id < body->first_value_id ? PEXE_I32
                                     : body->values.items[id - body->first_value_id].type;
}

// Null for a function or a global.
static inline const struct pexe_value *pexe_local_value(const struct pexe_body *body, uint32_t id)
{
    return id < body->first_value_id ? NULL : &body->values.items[id - body->first_value_id];
}

// Reads a finalized pexe and verifies all of it: the stable ABI, types, and that each definition
// dominates its uses in reachable blocks. The module borrows `file`. Free it after a failure too.
bool pexe_read(struct bytes file, struct pexe_module *module, struct error *error);
void pexe_free(struct pexe_module *module);

// Decodes a function of a module that pexe_read accepted. Threads may call this at once.
void pexe_decode_body(const struct pexe_module *module, uint32_t function, struct pexe_body *body);
void pexe_free_body(struct pexe_body *body);

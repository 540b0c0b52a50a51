#include "pexe/types.h"

#include "pexe/limits.h"

#include <assert.h>
#include <string.h>

const struct pexe_type_facts pexe_types[PEXE_TYPE_COUNT] = {
    [PEXE_VOID] = {"void", PEXE_VOID, 1, 0, false},
    [PEXE_I1] = {"i1", PEXE_I1, 1, 1, false},
    [PEXE_I8] = {"i8", PEXE_I8, 1, 8, false},
    [PEXE_I16] = {"i16", PEXE_I16, 1, 16, false},
    [PEXE_I32] = {"i32", PEXE_I32, 1, 32, false},
    [PEXE_I64] = {"i64", PEXE_I64, 1, 64, false},
    [PEXE_FLOAT] = {"float", PEXE_FLOAT, 1, 32, true},
    [PEXE_DOUBLE] = {"double", PEXE_DOUBLE, 1, 64, true},
    [PEXE_V4I1] = {"<4 x i1>", PEXE_I1, 4, 1, false},
    [PEXE_V8I1] = {"<8 x i1>", PEXE_I1, 8, 1, false},
    [PEXE_V16I1] = {"<16 x i1>", PEXE_I1, 16, 1, false},
    [PEXE_V16I8] = {"<16 x i8>", PEXE_I8, 16, 8, false},
    [PEXE_V8I16] = {"<8 x i16>", PEXE_I16, 8, 16, false},
    [PEXE_V4I32] = {"<4 x i32>", PEXE_I32, 4, 32, false},
    [PEXE_V4FLOAT] = {"<4 x float>", PEXE_FLOAT, 4, 32, true},
};

enum pexe_type pexe_vector_type(enum pexe_type element, uint64_t lanes)
{
    for (enum pexe_type type = 0; type < PEXE_TYPE_COUNT; type++)
        if (pexe_types[type].element == element && pexe_types[type].lanes == lanes)
            return type;
    return PEXE_VOID;
}

enum pexe_type pexe_integer_type(uint64_t bits)
{
    for (enum pexe_type type = PEXE_I1; type <= PEXE_I64; type++)
        if (pexe_types[type].element_bits == bits)
            return type;
    return PEXE_VOID;
}

uint64_t pexe_truncate(enum pexe_type type, uint64_t bits)
{
    assert(type != PEXE_VOID);
    return bits & (UINT64_MAX >> (64 - pexe_types[type].element_bits));
}

int64_t pexe_sign_extend(enum pexe_type type, uint64_t bits)
{
    unsigned spare = 64 - pexe_types[type].element_bits;
    return (int64_t)(bits << spare) >> spare;
}

// Signatures are found in a trie, where the path to a node spells a result and then parameters. A
// crafted file could make all its signatures collide in a hash table, but cannot slow a trie down.
struct pexe_signature_node {
    uint32_t children[PEXE_TYPE_COUNT]; // zero for none
    uint32_t signature_count;           // one more than the signature's index, or zero for none
};

static uint32_t descend(struct pexe_module *module, uint32_t node, enum pexe_type type)
{
    if (!module->signature_trie.items[node].children[type]) {
        module->signature_trie.items[node].children[type] = (uint32_t)module->signature_trie.count;
        ARRAY_PUSH(module->signature_trie, (struct pexe_signature_node){0});
    }
    return module->signature_trie.items[node].children[type];
}

bool pexe_intern_signature(struct pexe_module *module, const struct pexe_signature *signature,
                           uint32_t *index, struct error *error)
{
    if (!module->signature_trie.count)
        ARRAY_PUSH(module->signature_trie, (struct pexe_signature_node){0});
    uint32_t node = descend(module, 0, signature->result);
    for (uint32_t i = 0; i < signature->parameter_count; i++)
        node = descend(module, node, signature->parameters[i]);
    if (module->signature_trie.count > PEXE_MAX_SIGNATURE_TYPES)
        return FAIL(error, "the different signatures have more than %d parameters in all",
                    PEXE_MAX_SIGNATURE_TYPES);

    struct pexe_signature_node *leaf = &module->signature_trie.items[node];
    if (!leaf->signature_count) {
        if (module->signatures.count == PEXE_MAX_TYPES)
            return FAIL(error, "there are more than %d different signatures", PEXE_MAX_TYPES);
        struct pexe_signature copy = *signature;
        copy.parameters = allocate(copy.parameter_count, sizeof *copy.parameters);
        memcpy(copy.parameters, signature->parameters,
               copy.parameter_count * sizeof *copy.parameters);
        ARRAY_PUSH(module->signatures, copy);
        leaf->signature_count = (uint32_t)module->signatures.count;
    }
    *index = leaf->signature_count - 1;
    return true;
}

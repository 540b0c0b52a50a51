// The rules that one instruction can be checked against alone.
#include "pexe/types.h"
#include "pexe/verify.h"

#include <inttypes.h>

struct subject {
    const struct pexe_body *body;
    const struct pexe_instruction *instruction;
    struct error *error;
};

static uint32_t operand(const struct subject *subject, uint32_t index)
{
    return subject->body->operands.items[subject->instruction->first_operand + index];
}

static enum pexe_type operand_type(const struct subject *subject, uint32_t index)
{
    return pexe_type_of(subject->body, operand(subject, index));
}

static bool expect_type(const struct subject *subject, uint32_t index, enum pexe_type expected,
                        const char *what)
{
    enum pexe_type actual = operand_type(subject, index);
    return actual == expected || FAIL(subject->error, "%s must be %s, not %s", what,
                                      pexe_types[expected].name, pexe_types[actual].name);
}

static bool verify_binary(const struct subject *subject)
{
    enum pexe_type type = subject->instruction->type;
    uint32_t operation = subject->instruction->detail;
    bool suits_floats = operation <= PEXE_MUL || operation == PEXE_SDIV || operation == PEXE_SREM;
    if (operation > PEXE_XOR || (pexe_types[type].is_float && !suits_floats))
        return FAIL(subject->error, "there is no binary operation %u on %s", operation,
                    pexe_types[type].name);
    if (pexe_is_boolean(type) && operation < PEXE_AND)
        return FAIL(subject->error, "arithmetic on %s is outside the ABI", pexe_types[type].name);
    return expect_type(subject, 1, type, "the second operand");
}

static bool is_valid_cast(uint32_t cast, const struct pexe_type_facts *from,
                          const struct pexe_type_facts *to)
{
    if (cast == PEXE_BITCAST)
        return from->lanes * from->element_bits == to->lanes * to->element_bits;
    if (from->lanes != to->lanes)
        return false;
    bool integers = !from->is_float && !to->is_float, floats = from->is_float && to->is_float;
    switch (cast) {
    case PEXE_TRUNC: return integers && from->element_bits > to->element_bits;
    case PEXE_ZEXT:
    case PEXE_SEXT: return integers && from->element_bits < to->element_bits;
    case PEXE_FPTOUI:
    case PEXE_FPTOSI: return from->is_float && !to->is_float;
    case PEXE_UITOFP:
    case PEXE_SITOFP: return !from->is_float && to->is_float;
    case PEXE_FPTRUNC: return floats && from->element_bits > to->element_bits;
    case PEXE_FPEXT: return floats && from->element_bits < to->element_bits;
    default: return false;
    }
}

static bool verify_cast(const struct subject *subject)
{
    const struct pexe_type_facts *from = &pexe_types[operand_type(subject, 0)];
    const struct pexe_type_facts *to = &pexe_types[subject->instruction->type];
    return is_valid_cast(subject->instruction->detail, from, to) ||
           FAIL(subject->error, "cast %u cannot turn %s into %s", subject->instruction->detail,
                from->name, to->name);
}

static bool verify_compare(const struct subject *subject)
{
    enum pexe_type type = operand_type(subject, 0);
    uint32_t predicate = subject->instruction->detail;
    bool suits_integers =
        predicate >= PEXE_FIRST_INTEGER_PREDICATE && predicate <= PEXE_LAST_INTEGER_PREDICATE;
    if (pexe_types[type].is_float ? predicate > PEXE_LAST_FLOAT_PREDICATE : !suits_integers)
        return FAIL(subject->error, "there is no comparison %u on %s", predicate,
                    pexe_types[type].name);
    if (pexe_is_boolean(type))
        return FAIL(subject->error, "comparing %s is outside the ABI", pexe_types[type].name);
    return expect_type(subject, 1, type, "the second operand");
}

static bool verify_select(const struct subject *subject)
{
    enum pexe_type type = subject->instruction->type;
    enum pexe_type mask = pexe_vector_type(PEXE_I1, pexe_types[type].lanes);
    if (operand_type(subject, 0) != PEXE_I1 && !expect_type(subject, 0, mask, "a condition"))
        return false;
    return expect_type(subject, 2, type, "the second choice of a select");
}

static bool verify_lane_access(const struct subject *subject)
{
    const struct pexe_type_facts *vector = &pexe_types[operand_type(subject, 0)];
    uint32_t last = subject->instruction->operand_count - 1;
    uint64_t lane;
    if (vector->lanes == 1)
        return FAIL(subject->error, "%s has no lanes", vector->name);
    if (!pexe_get_constant(subject->body, operand(subject, last), &lane) || lane >= vector->lanes)
        return FAIL(subject->error, "a lane index must be a constant below %u", vector->lanes);
    if (!expect_type(subject, last, PEXE_I32, "a lane index"))
        return false;
    return subject->instruction->opcode == PEXE_EXTRACT ||
           expect_type(subject, 1, vector->element, "the new element");
}

static bool verify_phi(const struct subject *subject)
{
    for (uint32_t i = 0; i < subject->instruction->operand_count; i++)
        if (!expect_type(subject, i, subject->instruction->type, "each value of this phi"))
            return false;
    return true;
}

static bool verify_access(const struct subject *subject, enum pexe_type type)
{
    const struct pexe_type_facts *facts = &pexe_types[type];
    if (pexe_is_boolean(type))
        return FAIL(subject->error, "loading or storing %s is outside the ABI", facts->name);
    uint32_t alignment = subject->instruction->detail, element_size = facts->element_bits / 8;
    bool is_vector = facts->lanes > 1;
    bool may_be_unaligned = !is_vector, may_be_aligned = is_vector || facts->is_float;
    bool is_allowed =
        (alignment == 1 && may_be_unaligned) || (alignment == element_size && may_be_aligned);
    if (!is_allowed)
        return FAIL(subject->error, "an access to %s cannot have alignment %u", facts->name,
                    alignment);
    return expect_type(subject, 0, PEXE_I32, "an address");
}

static bool verify_return(const struct subject *subject, enum pexe_type result)
{
    if (subject->instruction->operand_count)
        return expect_type(subject, 0, result, "this function's result");
    return result == PEXE_VOID ||
           FAIL(subject->error, "this function must return %s", pexe_types[result].name);
}

static int compare_cases(const void *left, const void *right)
{
    uint64_t first = *(const uint64_t *)left, second = *(const uint64_t *)right;
    return (first > second) - (first < second);
}

static bool verify_switch(const struct subject *subject)
{
    const struct pexe_instruction *instruction = subject->instruction;
    if (operand_type(subject, 0) == PEXE_I1)
        return FAIL(subject->error, "a switch on i1 is outside the ABI");
    uint32_t count = instruction->edge_count - 1;
    AUTO_FREE uint64_t *cases = allocate(count, sizeof *cases);
    for (uint32_t i = 0; i < count; i++)
        cases[i] = subject->body->edges.items[instruction->first_edge + 1 + i].case_value;
    qsort(cases, count, sizeof *cases, compare_cases);
    for (uint32_t i = 1; i < count; i++)
        if (cases[i - 1] == cases[i])
            return FAIL(subject->error, "a switch has the case %" PRIu64 " twice", cases[i]);
    return true;
}

static bool verify_no_intrinsic_escapes(const struct pexe_module *module,
                                        const struct subject *subject)
{
    const struct pexe_instruction *instruction = subject->instruction;
    uint32_t first = instruction->opcode == PEXE_CALL ? 1 : 0; // not a direct call's callee
    for (uint32_t i = first; i < instruction->operand_count; i++) {
        uint32_t id = operand(subject, i);
        if (id < module->functions.count && module->functions.items[id].intrinsic)
            return FAIL(subject->error, "the intrinsic %s can only be called directly",
                        module->functions.items[id].name);
    }
    return true;
}

bool pexe_verify_instruction(const struct pexe_module *module, uint32_t function,
                             const struct pexe_body *body,
                             const struct pexe_instruction *instruction, struct error *error)
{
    const struct subject *subject = &(struct subject){body, instruction, error};
    if (!verify_no_intrinsic_escapes(module, subject))
        return false;
    switch (instruction->opcode) {
    case PEXE_BINARY: return verify_binary(subject);
    case PEXE_CAST: return verify_cast(subject);
    case PEXE_COMPARE: return verify_compare(subject);
    case PEXE_SELECT: return verify_select(subject);
    case PEXE_EXTRACT:
    case PEXE_INSERT: return verify_lane_access(subject);
    case PEXE_PHI: return verify_phi(subject);
    case PEXE_ALLOCA: return expect_type(subject, 0, PEXE_I32, "the size of an alloca");
    case PEXE_LOAD: return verify_access(subject, instruction->type);
    case PEXE_STORE: return verify_access(subject, operand_type(subject, 1));
    case PEXE_CALL:
    case PEXE_CALL_INDIRECT:
        return expect_type(subject, 0, PEXE_I32, "a callee") &&
               pexe_verify_call(module, body, instruction, error);
    case PEXE_RETURN: return verify_return(subject, pexe_signature_of(module, function)->result);
    case PEXE_BRANCH:
        return !instruction->operand_count || expect_type(subject, 0, PEXE_I1, "a condition");
    case PEXE_SWITCH: return verify_switch(subject);
    case PEXE_UNREACHABLE: break;
    }
    return true;
}

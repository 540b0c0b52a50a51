// The rules for calls, and for the arguments of intrinsics that must be constants.
#include "pexe/verify.h"

#define BIT(number) (1U << (number))

enum {
    LOAD_ORDERS = BIT(PEXE_ACQUIRE) | BIT(PEXE_SEQUENTIAL),
    STORE_ORDERS = BIT(PEXE_RELEASE) | BIT(PEXE_SEQUENTIAL),
    EXCHANGE_ORDERS = LOAD_ORDERS | BIT(PEXE_ACQUIRE_RELEASE),
    ALL_ORDERS = STORE_ORDERS | EXCHANGE_ORDERS,
    OPERATIONS = BIT(PEXE_ATOMIC_EXCHANGE + 1) - BIT(PEXE_ATOMIC_ADD),
    FLAGS = BIT(0) | BIT(1),
    SIZES = BIT(1) | BIT(2) | BIT(4) | BIT(8),
    SUCCESS_ORDER_ARGUMENT = 3,
    FAILURE_ORDER_ARGUMENT = 4,
};

static const struct constant_rule {
    enum pexe_intrinsic intrinsic;
    unsigned argument;
    unsigned allowed; // a bit for each value
    const char *what, *values;
} constant_rules[] = {
    {PEXE_MEMCPY, 3, BIT(1), "the alignment of memcpy", "1"},
    {PEXE_MEMMOVE, 3, BIT(1), "the alignment of memmove", "1"},
    {PEXE_MEMSET, 3, BIT(1), "the alignment of memset", "1"},
    {PEXE_MEMCPY, 4, FLAGS, "the volatile flag of memcpy", "0 or 1"},
    {PEXE_MEMMOVE, 4, FLAGS, "the volatile flag of memmove", "0 or 1"},
    {PEXE_MEMSET, 4, FLAGS, "the volatile flag of memset", "0 or 1"},
    {PEXE_CTLZ, 1, FLAGS, "the flag of ctlz", "0 or 1"},
    {PEXE_CTTZ, 1, FLAGS, "the flag of cttz", "0 or 1"},
    {PEXE_ATOMIC_LOAD, 1, LOAD_ORDERS, "the memory order of an atomic load", "3 or 6"},
    {PEXE_ATOMIC_STORE, 2, STORE_ORDERS, "the memory order of an atomic store", "4 or 6"},
    {PEXE_ATOMIC_RMW, 0, OPERATIONS, "the atomic operation", "1 to 6"},
    {PEXE_ATOMIC_RMW, 3, ALL_ORDERS, "the memory order of an atomic operation", "3 to 6"},
    {PEXE_ATOMIC_CMPXCHG, SUCCESS_ORDER_ARGUMENT, EXCHANGE_ORDERS, "the success order of cmpxchg",
     "3, 5 or 6"},
    {PEXE_ATOMIC_CMPXCHG, FAILURE_ORDER_ARGUMENT, LOAD_ORDERS, "the failure order of cmpxchg",
     "3 or 6"},
    {PEXE_ATOMIC_FENCE, 0, ALL_ORDERS, "the memory order of a fence", "3 to 6"},
    {PEXE_ATOMIC_IS_LOCK_FREE, 0, SIZES, "the size for is.lock.free", "1, 2, 4 or 8"},
};

static bool verify_constants(const struct pexe_body *body, enum pexe_intrinsic intrinsic,
                             const uint32_t *arguments, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(constant_rules); i++) {
        const struct constant_rule *rule = &constant_rules[i];
        if (rule->intrinsic != intrinsic)
            continue;
        uint64_t value;
        if (!pexe_get_constant(body, arguments[rule->argument], &value) || value >= 32 ||
            !(rule->allowed & BIT(value)))
            return FAIL(error, "%s must be the constant %s", rule->what, rule->values);
    }
    if (intrinsic == PEXE_ATOMIC_CMPXCHG &&
        pexe_local_value(body, arguments[FAILURE_ORDER_ARGUMENT])->bits >
            pexe_local_value(body, arguments[SUCCESS_ORDER_ARGUMENT])->bits)
        return FAIL(error,
                    "the failure order of cmpxchg cannot be stronger than its success order");
    return true;
}

bool pexe_verify_call(const struct pexe_module *module, const struct pexe_body *body,
                      const struct pexe_instruction *call, struct error *error)
{
    const struct pexe_signature *signature = &module->signatures.items[call->detail];
    const uint32_t *operands = &body->operands.items[call->first_operand];
    const uint32_t *arguments = operands + 1;
    if (call->operand_count - 1 != signature->parameter_count)
        return FAIL(error, "a call has %u arguments for %u parameters", call->operand_count - 1,
                    signature->parameter_count);
    for (uint32_t i = 0; i < signature->parameter_count; i++) {
        enum pexe_type type = pexe_type_of(body, arguments[i]);
        if (type != signature->parameters[i])
            return FAIL(error, "argument %u of a call must be %s, not %s", i + 1,
                        pexe_types[signature->parameters[i]].name, pexe_types[type].name);
    }
    if (call->opcode == PEXE_CALL_INDIRECT)
        return pexe_verify_signature(signature, error);
    enum pexe_intrinsic intrinsic = module->functions.items[operands[0]].intrinsic;
    return !intrinsic || verify_constants(body, intrinsic, arguments, error);
}

// Calls. Start with a struct call that is all zero, add the arguments, and make the call with one
// of the four functions that follow. Keeping values across it is the caller's business.
#pragma once

#include "translator/baseline/arguments.h"
#include "translator/baseline/generate/generator.h"

struct call {
    // TRANSFER_JUMP leaves the routine first, so the callee returns to its caller. Then no argument
    // may need the stack.
    enum transfer transfer;
    struct argument_cursor cursor;
    uint32_t addends[8]; // for each general register that has an argument
};

// Only the arguments that go in registers may come from a scratch register.
void add_argument(struct generator *generator, struct call *call, enum pexe_type type,
                  struct operand value);
// An i32 plus a constant.
void add_sum_argument(struct generator *generator, struct call *call, struct operand value,
                      uint32_t addend);

void call_routine(struct generator *generator, struct call *call, uint32_t routine);
void call_support(struct generator *generator, struct call *call, enum support_call function);
void call_address(struct generator *generator, struct call *call, struct operand address);
void call_pointer(struct generator *generator, struct call *call, struct operand pointer,
                  uint32_t signature);

void take_result(struct generator *generator, enum pexe_type type, unsigned result);

// Writes the code for each trap that the routine has branched to.
void put_traps(struct generator *generator);

static inline struct operand support_operand(enum support_call function)
{
    return offset_operand(THREAD_OPERAND(calls), (int64_t)sizeof(uint64_t) * function);
}

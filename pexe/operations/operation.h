// Reserved operations: how a stable pexe carries the instructions that the ABI lacks.
//
// The link writes a shuffle, a sum of 64-bit lanes or a wide product as a call to an ordinary
// function, whose body computes it lane by lane. The function's name says what it does:
//
//     pnacl.NAME.FROM.TO.PART[.NUMBER]...        pnacl.add.v2i64.v2i64.0
//
// FROM and TO are the shapes of the operands and of the result. A vector that the ABI lacks is held
// in one, two or four *parts*, which are vectors that it has. The function takes all parts of each
// operand, and returns one part of the result.
//
// The name is only a hint. The translator uses the processor's instruction if the body is exactly
// the one that the name stands for, so a pexe always means what its bodies say. It follows that a
// definition must not change once it is released: older pexes would still be right, but slow.
#pragma once

#include "pexe/operations/formula.h"

#include <string.h>

#define OPERATION_PREFIX "pnacl."

enum {
    MOST_PARTS = 4
};

struct operation {
    char name[32];
    struct shape from, to;
    unsigned part;
    unsigned number_count;
    uint8_t numbers[MOST_LANES]; // a shuffle's choices, a lane or a predicate
};

static inline bool is_operation_name(const char *name)
{
    return name && strncmp(name, OPERATION_PREFIX, strlen(OPERATION_PREFIX)) == 0;
}

// The name of its function, for free().
char *operation_function_name(const struct operation *operation);
// Checks only the syntax.
bool operation_parse(const char *function_name, struct operation *operation);

// The number of parts that hold a value, or 0 if none can. A scalar is its own part.
unsigned shape_part_count(struct shape shape);
// One part's worth of the shape's own lanes, and the ABI's type that holds those.
struct shape shape_slice(struct shape shape);
struct shape shape_part(struct shape shape);

// An operation's formula, from its function's arguments to its function's result.
struct definition {
    struct formula formula;
    term operands[MOST_OPERANDS], outcome; // whole values, between which an instruction can go
    unsigned operand_count;
    bool is_long; // a processor with no such instruction should call the function
};

// Fails if there is no such operation on these shapes. Free the formula after a failure too.
bool operation_define(const struct operation *operation, struct definition *definition);
// What its function must hold.
struct formula operation_body(const struct operation *operation,
                              const struct definition *definition);

// Whether a function, whose body is verified, has an operation's name, signature and body.
bool operation_recognise(const struct pexe_module *module, uint32_t function,
                         const struct pexe_body *body);

// Operations on vectors. They overwrite the scratch registers, and need the frame's lane area. The
// types are those of the operands, unless they are called `from` and `to`.
#pragma once

#include "translator/baseline/generate/generator.h"

void put_vector_binary(struct generator *generator, enum pexe_binary_operation operation,
                       enum pexe_type type, unsigned result, struct operand left,
                       struct operand right);
void put_vector_compare(struct generator *generator, enum pexe_predicate predicate,
                        enum pexe_type type, unsigned result, struct operand left,
                        struct operand right);
void put_vector_unary(struct generator *generator, enum pexe_intrinsic intrinsic,
                      enum pexe_type type, unsigned result, struct operand source);

// One of the types may be an integer, if the cast is a bitcast of booleans. Lane 0 is then its
// lowest bit, and its other bits are zero or ignored.
void put_vector_cast(struct generator *generator, enum pexe_cast cast, enum pexe_type from,
                     enum pexe_type to, unsigned result, struct operand source);

void put_vector_select(struct generator *generator, unsigned result, struct operand mask,
                       struct operand if_true, struct operand if_false);
void put_extract(struct generator *generator, enum pexe_type type, unsigned result,
                 struct operand vector, unsigned lane);
void put_insert(struct generator *generator, enum pexe_type type, unsigned result,
                struct operand vector, unsigned lane, struct operand element);

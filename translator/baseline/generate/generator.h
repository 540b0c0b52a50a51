// The state of writing one routine's code, and the target's operations in a shorter form.
#pragma once

#include "translator/baseline/native_frame.h"
#include "translator/program.h"

struct trap_site {
    struct label label;
    enum trap_kind kind;
    uint32_t place;
};

struct generator {
    const struct program *program;
    const struct instruction_set *set;
    const struct register_facts *registers;
    struct assembler assembler;
    struct move_solver *moves;

    struct native_frame frame;
    uint32_t place; // of the instruction being written; always zero unless places are recorded
    ARRAY(struct trap_site) traps;
};

#define THREAD_OPERAND(field) thread_operand(offsetof(struct guest_thread_state, field))

static inline struct operand frame_operand(const struct generator *generator, int64_t offset)
{
    return native_operand(generator->registers->stack_pointer, offset);
}

static inline unsigned scratch_for(const struct generator *generator, enum pexe_type type)
{
    return lives_in_float_register(type) ? generator->registers->float_scratch
                                         : generator->registers->result_scratch;
}

static inline void put_move(struct generator *generator, unsigned size, struct operand to,
                            struct operand from)
{
    generator->set->move(&generator->assembler, size, to, from);
}

// Returns the register, as an operand. So does the next.
static inline struct operand put_load(struct generator *generator, unsigned size, unsigned to,
                                      struct operand from)
{
    put_move(generator, size, register_operand(to), from);
    return register_operand(to);
}

static inline struct operand put_integer(struct generator *generator, unsigned operation,
                                         enum pexe_type type, unsigned result, struct operand left,
                                         struct operand right)
{
    generator->set->integer_binary(&generator->assembler, operation, type, result, left, right);
    return register_operand(result);
}

// The register that an integer is in, after moving it to `spare` if it is in none.
static inline unsigned put_in_register(struct generator *generator, enum pexe_type type,
                                       struct operand value, unsigned spare)
{
    return operand_is_register(value) ? value.base
                                      : put_load(generator, held_size(type), spare, value).base;
}

static inline struct label new_label(struct generator *generator)
{
    return assembler_new_label(&generator->assembler);
}

static inline void put_label(struct generator *generator, struct label label)
{
    assembler_place(&generator->assembler, label);
}

static inline void put_branch(struct generator *generator, struct condition condition,
                              struct label label)
{
    if (condition.code != CONDITION_NEVER)
        generator->set->branch(&generator->assembler, condition, label);
}

static inline void put_jump(struct generator *generator, struct label label)
{
    put_branch(generator, (struct condition){CONDITION_ALWAYS}, label);
}

// A routine has one piece of code at its end for each kind of trap and each place.
static inline struct label trap_label(struct generator *generator, enum trap_kind kind)
{
    for (size_t i = generator->traps.count; i-- > 0;) {
        const struct trap_site *site = &generator->traps.items[i];
        if (site->place != generator->place)
            break;
        if (site->kind == kind)
            return site->label;
    }
    struct label label = new_label(generator);
    ARRAY_PUSH(generator->traps, (struct trap_site){label, kind, generator->place});
    return label;
}

static inline void put_trap_if(struct generator *generator, struct condition condition,
                               enum trap_kind kind)
{
    if (condition.code != CONDITION_NEVER)
        put_branch(generator, condition, trap_label(generator, kind));
}

// A move is safe once no waiting move reads its destination. When only unsafe ones are left, they
// form cycles, and a cycle is broken by setting one value aside. This takes linear time.
#include "translator/baseline/generate/moves.h"

struct move {
    struct operand to, from;
    unsigned size;
    bool is_done;
};

// All zero between sets of moves.
struct location {
    uint32_t reader_count;
    uint32_t writer; // an index in the moves, plus one
};

struct move_solver {
    ARRAY(struct move) moves;
    ARRAY(struct location) locations; // the registers, then each four bytes of the frame
};

struct move_solver *move_solver_create(void)
{
    return allocate(1, sizeof(struct move_solver));
}

void move_solver_free(struct move_solver *solver)
{
    free(solver->moves.items);
    free(solver->locations.items);
    free(solver);
}

static size_t location_number(struct operand operand)
{
    if (operand_is_register(operand))
        return operand.base;
    return operand.kind == OPERAND_NATIVE ? REGISTER_COUNT + (size_t)operand.value / 4 : SIZE_MAX;
}

// Null for a source that no move writes.
static struct location *written_location(const struct move_solver *solver, struct operand operand)
{
    size_t number = location_number(operand);
    if (number >= solver->locations.count || solver->locations.items[number].writer == 0)
        return NULL;
    return &solver->locations.items[number];
}

void queue_move(struct generator *generator, unsigned size, struct operand to, struct operand from)
{
    struct move_solver *solver = generator->moves;
    if (operands_are_equal(to, from))
        return;
    while (solver->locations.count <= location_number(to))
        ARRAY_PUSH(solver->locations, (struct location){0});
    ARRAY_PUSH(solver->moves, (struct move){.to = to, .from = from, .size = size});
    solver->locations.items[location_number(to)].writer = (uint32_t)solver->moves.count;
}

// Notes that a move no longer needs its source. Returns the move that this makes safe, if any.
static struct move *release_source(struct move_solver *solver, const struct move *move)
{
    struct location *source = written_location(solver, move->from);
    if (!source || --source->reader_count > 0)
        return NULL;
    return &solver->moves.items[source->writer - 1];
}

// Makes a move that is safe, then the one that was waiting for it, and so on.
static void put_chain(struct generator *generator, struct move *move)
{
    for (; move; move = release_source(generator->moves, move)) {
        put_move(generator, move->size, move->to, move->from);
        move->is_done = true;
        generator->moves->locations.items[location_number(move->to)].writer = 0;
    }
}

// A float register can hold a value of any type.
static void put_cycle(struct generator *generator, struct move *move)
{
    struct move *freed = release_source(generator->moves, move);
    move->from = put_load(generator, move->size, generator->registers->float_scratch, move->from);
    put_chain(generator, freed);
}

void put_queued_moves(struct generator *generator)
{
    struct move_solver *solver = generator->moves;
    ARRAY_FOR_EACH (move, solver->moves) {
        struct location *source = written_location(solver, move->from);
        if (source)
            source->reader_count++;
    }
    ARRAY_FOR_EACH (move, solver->moves)
        if (!move->is_done && solver->locations.items[location_number(move->to)].reader_count == 0)
            put_chain(generator, move);
    ARRAY_FOR_EACH (move, solver->moves)
        if (!move->is_done)
            put_cycle(generator, move);
    solver->moves.count = 0;
}

// Moves that must act as if they all happened at once: those of phis on an edge, and of arguments.
#pragma once

#include "translator/baseline/generate/generator.h"

struct move_solver *move_solver_create(void);
void move_solver_free(struct move_solver *solver);

// The destination is a register or a place in the frame, and no other move has it. Places in the
// frame are either the same or apart.
void queue_move(struct generator *generator, unsigned size, struct operand to, struct operand from);

// Overwrites the float scratch register.
void put_queued_moves(struct generator *generator);

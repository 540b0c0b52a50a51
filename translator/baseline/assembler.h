// A piece of code as it grows, with labels for the places that branches lead to.
#pragma once

#include "image/piece.h"

#include <stdbool.h>
#include <string.h>

struct label {
    uint32_t number;
};

struct label_use {
    uint32_t place; // of the field or the instruction to complete
    struct label label;
};

// 32 bits that hold the distance from the start of a jump table to a label.
struct table_entry {
    struct label table, destination;
};

struct assembler {
    struct piece piece;
    ARRAY(uint32_t) label_offsets;
    ARRAY(struct label_use) label_uses;
    ARRAY(struct table_entry) table_entries; // those of one table are together
    bool reaches_far;    // the routine has proved too large for the target's usual branches
    uint32_t extensions; // a bit for each of the target's `extension_names` that may be used
};

// Completes the code at `place`, given the distance from there to its label. Fails if that is out
// of reach.
typedef bool label_patcher(uint8_t *place, int64_t distance);

// Empties it, and keeps its memory.
void assembler_reset(struct assembler *assembler);
void assembler_free(struct assembler *assembler);

// The code from here on is that of this instruction: see protocol/debug.h.
void assembler_note_place(struct assembler *assembler, uint32_t place);

// Appends the jump tables, and completes each use of a label. Fails if one is out of reach.
bool assembler_finish(struct assembler *assembler, label_patcher *patch);

static inline uint32_t assembler_offset(const struct assembler *assembler)
{
    return (uint32_t)assembler->piece.code.count;
}

// Returns the end of the code, which has room for any one instruction.
static inline uint8_t *assembler_begin(struct assembler *assembler)
{
    enum {
        LONGEST_INSTRUCTION = 16,
        FIRST_CAPACITY = 4096
    };
    struct piece *piece = &assembler->piece;
    if (piece->code.capacity - piece->code.count < LONGEST_INSTRUCTION) {
        piece->code.capacity = 2 * piece->code.capacity + FIRST_CAPACITY;
        piece->code.items = reallocate(piece->code.items, piece->code.capacity, 1);
    }
    return piece->code.items + piece->code.count;
}

static inline void assembler_end(struct assembler *assembler, const uint8_t *end)
{
    assembler->piece.code.count = (size_t)(end - assembler->piece.code.items);
}

// Appends the low bytes of a number. Hosts and targets are all little-endian.
static inline void assembler_put(struct assembler *assembler, uint64_t number, unsigned size)
{
    memcpy(assembler_begin(assembler), &number, sizeof number);
    assembler->piece.code.count += size;
}

#define LABEL_NOT_PLACED UINT32_MAX

static inline struct label assembler_new_label(struct assembler *assembler)
{
    ARRAY_PUSH(assembler->label_offsets, LABEL_NOT_PLACED);
    return (struct label){(uint32_t)assembler->label_offsets.count - 1};
}

static inline void assembler_place(struct assembler *assembler, struct label label)
{
    assembler->label_offsets.items[label.number] = assembler_offset(assembler);
}

// The next bytes refer to the label.
static inline void assembler_use(struct assembler *assembler, struct label label)
{
    ARRAY_PUSH(assembler->label_uses, (struct label_use){assembler_offset(assembler), label});
}

// The next bytes refer to something outside the piece.
static inline void assembler_add_fixup(struct assembler *assembler, enum fixup_encoding encoding,
                                       enum fixup_destination destination, uint32_t routine)
{
    ARRAY_PUSH(assembler->piece.fixups, (struct piece_fixup){.place = assembler_offset(assembler),
                                                             .encoding = encoding,
                                                             .destination = destination,
                                                             .routine = routine});
}

#include "translator/baseline/assembler.h"

#include <assert.h>
#include <stdlib.h>

void assembler_reset(struct assembler *assembler)
{
    assembler->piece.code.count = 0;
    assembler->piece.fixups.count = 0;
    assembler->piece.unwind_rows.count = 0;
    assembler->piece.places.count = 0;
    assembler->label_offsets.count = 0;
    assembler->label_uses.count = 0;
    assembler->table_entries.count = 0;
}

void assembler_free(struct assembler *assembler)
{
    free(assembler->piece.code.items);
    free(assembler->piece.fixups.items);
    free(assembler->piece.unwind_rows.items);
    free(assembler->piece.places.items);
    free(assembler->label_offsets.items);
    free(assembler->label_uses.items);
    free(assembler->table_entries.items);
}

void assembler_note_place(struct assembler *assembler, uint32_t place)
{
    struct piece *piece = &assembler->piece;
    struct place_row row = {assembler_offset(assembler), place};
    if (piece->places.count > 0 &&
        piece->places.items[piece->places.count - 1].offset == row.offset)
        piece->places.count--;
    ARRAY_PUSH(piece->places, row);
}

static int64_t offset_of(const struct assembler *assembler, struct label label)
{
    assert(assembler->label_offsets.items[label.number] != LABEL_NOT_PLACED);
    return assembler->label_offsets.items[label.number];
}

static void append_tables(struct assembler *assembler)
{
    ARRAY_FOR_EACH (entry, assembler->table_entries) {
        if (assembler->label_offsets.items[entry->table.number] == LABEL_NOT_PLACED) {
            assembler_put(assembler, 0, -assembler_offset(assembler) % sizeof(int32_t));
            assembler_place(assembler, entry->table);
        }
        int64_t distance =
            offset_of(assembler, entry->destination) - offset_of(assembler, entry->table);
        assembler_put(assembler, (uint64_t)distance, sizeof(int32_t));
    }
}

bool assembler_finish(struct assembler *assembler, label_patcher *patch)
{
    if (assembler->piece.code.count > INT32_MAX)
        return false;
    append_tables(assembler);
    ARRAY_FOR_EACH (use, assembler->label_uses)
        if (!patch(assembler->piece.code.items + use->place,
                   offset_of(assembler, use->label) - use->place))
            return false;
    return true;
}

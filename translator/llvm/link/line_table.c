// DWARF keeps its table of lines as a program for a small machine, whose registers are an address,
// a line and a column. The standard defines it under "Line Number Information". This runs the
// version 4 program that LLVM has just written, so it checks nothing. (libdw could, but it looks
// for files as it starts, which a confined process may not.)
#include "translator/llvm/link/line_table.h"

#include "image/word.h"
#include "translator/llvm/link/object.h"
#include "translator/llvm/places.h"

#include <assert.h>

// Offsets in the program's header.
enum {
    HEADER_LENGTH = 6,
    HEADER_ADDRESS_UNIT = 10,
    HEADER_LINE_BASE = 13,
    HEADER_LINE_RANGE,
    HEADER_OPCODE_BASE,
};

enum {
    DW_LNS_EXTENDED,
    DW_LNS_COPY,
    DW_LNS_ADVANCE_PC,
    DW_LNS_ADVANCE_LINE,
    DW_LNS_SET_COLUMN = 5,
    DW_LNS_CONST_ADD_PC = 8,
    DW_LNE_END_SEQUENCE = 1,
    DW_LNE_SET_ADDRESS,
};

struct line_row {
    uint32_t offset, line, column;
    uint32_t order; // the last of the rows at an offset counts; zero for the end of some code
};

struct line_machine {
    struct contents object;
    const uint32_t *section_offsets;
    uint32_t section;
    const uint8_t *program, *next;
    struct line_row row;
    ARRAY(struct line_row) rows;
};

// Zero if there is none.
static uint32_t find_section(struct contents object, const char *name)
{
    uint32_t index = object_section_count(object) - 1;
    while (index > 0 && strcmp(object_section(object, index).name, name) != 0)
        index--;
    return index;
}

static uint32_t take_number(struct line_machine *machine, bool is_signed)
{
    uint64_t number = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *machine->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        shift += 7;
    } while (byte & 0x80);
    if (is_signed && (byte & 0x40))
        number -= UINT64_C(1) << shift;
    return (uint32_t)number;
}

// An address is left to a relocation, whose addend is either in it or in the place itself.
static uint32_t read_address(const struct line_machine *machine)
{
    struct contents object = machine->object;
    for (uint32_t index = 0;; index++) {
        assert(index < object_section_count(object));
        struct object_section section = object_section(object, index);
        if (!object_holds_relocations(section) || section.info != machine->section)
            continue;
        for (uint32_t i = 0; i < object_entry_count(section); i++) {
            struct object_relocation entry = object_relocation(object, section, i);
            if (machine->program + entry.offset != machine->next)
                continue;
            struct object_symbol symbol =
                object_symbol(object, object_symbol_table(object), entry.symbol);
            return machine->section_offsets[symbol.section] + (uint32_t)symbol.value +
                   (uint32_t)entry.addend + read_word(machine->next);
        }
    }
}

static void add_row(struct line_machine *machine)
{
    machine->row.order = (uint32_t)machine->rows.count + 1;
    ARRAY_PUSH(machine->rows, machine->row);
}

static void run_extended(struct line_machine *machine)
{
    uint32_t size = take_number(machine, false);
    const uint8_t *end = machine->next + size;
    uint8_t opcode = *machine->next++;
    if (opcode == DW_LNE_SET_ADDRESS) {
        machine->row.offset = read_address(machine);
    } else if (opcode == DW_LNE_END_SEQUENCE) {
        ARRAY_PUSH(machine->rows, (struct line_row){.offset = machine->row.offset});
        machine->row = (struct line_row){.line = 1};
    }
    machine->next = end;
}

static void run_operation(struct line_machine *machine)
{
    const uint8_t *header = machine->program;
    uint32_t unit = header[HEADER_ADDRESS_UNIT], range = header[HEADER_LINE_RANGE];
    uint32_t first_special = header[HEADER_OPCODE_BASE], opcode = *machine->next++;
    struct line_row *row = &machine->row;
    if (opcode >= first_special) {
        row->offset += (opcode - first_special) / range * unit;
        row->line += (uint32_t)(int8_t)header[HEADER_LINE_BASE] + (opcode - first_special) % range;
        add_row(machine);
        return;
    }
    switch (opcode) {
    case DW_LNS_EXTENDED: run_extended(machine); break;
    case DW_LNS_COPY: add_row(machine); break;
    case DW_LNS_ADVANCE_PC: row->offset += take_number(machine, false) * unit; break;
    case DW_LNS_ADVANCE_LINE: row->line += take_number(machine, true); break;
    case DW_LNS_SET_COLUMN: row->column = take_number(machine, false); break;
    case DW_LNS_CONST_ADD_PC: row->offset += (UINT8_MAX - first_special) / range * unit; break;
    default: // the header goes on with the number of operands that each has
        for (unsigned count = header[HEADER_OPCODE_BASE + opcode]; count > 0; count--)
            take_number(machine, false);
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct line_row *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

// The outermost call comes first.
static void add_callers(struct unit_builder *builder, const uint8_t *callers, uint32_t offset,
                        uint32_t column)
{
    if (column == 0)
        return;
    struct place_caller caller;
    memcpy(&caller, callers + (column - 1) * sizeof caller, sizeof caller);
    add_callers(builder, callers, offset, caller.column);
    unit_builder_add_place(builder, (struct place_row){offset, caller.place});
}

void line_table_add_places(struct contents object, const uint32_t *section_offsets,
                           struct unit_builder *builder)
{
    struct line_machine machine = {.object = object,
                                   .section_offsets = section_offsets,
                                   .section = find_section(object, ".debug_line"),
                                   .row.line = 1};
    if (machine.section == 0)
        return;
    machine.program = object.data + object_section(object, machine.section).offset;
    machine.next =
        machine.program + HEADER_ADDRESS_UNIT + read_word(machine.program + HEADER_LENGTH);
    while (machine.next < machine.program + sizeof(uint32_t) + read_word(machine.program))
        run_operation(&machine);
    if (!machine.rows.items)
        return;
    qsort(machine.rows.items, machine.rows.count, sizeof *machine.rows.items, compare_rows);

    const uint8_t *callers =
        object.data + object_section(object, find_section(object, PLACES_CALLER_SECTION)).offset;
    struct line_row before = {0};
    ARRAY_FOR_EACH (row, machine.rows) {
        bool is_empty =
            row + 1 < machine.rows.items + machine.rows.count && row[1].offset == row->offset;
        if (is_empty || (row->line == before.line && row->column == before.column))
            continue;
        add_callers(builder, callers, row->offset, row->line ? row->column : 0);
        unit_builder_add_place(builder, (struct place_row){row->offset, row->line});
        before = *row;
    }
    free(machine.rows.items);
}

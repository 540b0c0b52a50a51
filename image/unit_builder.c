// Most of this file turns unwind rows into the .eh_frame format, which libgcc's unwinder reads when
// a guest traps. That is a common entry (CIE) with the state at a call, and then an entry (FDE) for
// each routine, with a little program that says how the frame changes along the code. The DWARF
// standard defines both, under "Call Frame Information".
#include "image/unit_builder.h"

#include "image/word.h"

#include <assert.h>

enum {
    PIECE_ALIGNMENT = 16,
    REGISTER_SIZE = 8,
    FDE_CODE_FIELD = 8, // after the entry's length and the distance back to the CIE
};

enum frame_operation {
    DW_CFA_NOP = 0x00,
    DW_CFA_ADVANCE_LOC4 = 0x04,
    DW_CFA_DEF_CFA = 0x0c,
    DW_CFA_DEF_CFA_OFFSET = 0x0e,
    DW_CFA_ADVANCE_LOC = 0x40, // these three hold an operand in their low six bits
    DW_CFA_OFFSET = 0x80,
    DW_CFA_RESTORE = 0xc0,
};

struct call_facts {
    uint8_t stack_pointer, return_address; // as DWARF numbers registers
    uint8_t pushed_by_call;                // in bytes
};

static struct call_facts call_facts_of(enum image_target target)
{
    assert(target == IMAGE_X86_64 || target == IMAGE_AARCH64);
    return target == IMAGE_X86_64 ? (struct call_facts){7, 16, REGISTER_SIZE}
                                  : (struct call_facts){31, 30, 0};
}

// Appends zeroes, and returns the first of them.
static uint8_t *extend(byte_list *list, size_t size)
{
    if (!list->items || list->count + size > list->capacity) {
        list->capacity = 2 * (list->count + size);
        list->items = reallocate(list->items, list->capacity, 1);
    }
    list->count += size;
    return memset(list->items + list->count - size, 0, size);
}

static void add_word(byte_list *list, uint32_t word)
{
    write_word(extend(list, sizeof word), word);
}

static void add_leb128(byte_list *list, uint64_t number)
{
    for (; number >= 0x80; number >>= 7)
        ARRAY_PUSH(*list, (uint8_t)(number | 0x80));
    ARRAY_PUSH(*list, (uint8_t)number);
}

// An entry begins with its length, and is padded to a whole number of words.
static void end_entry(byte_list *frames, size_t start)
{
    while (frames->count % sizeof(uint32_t) != 0)
        ARRAY_PUSH(*frames, DW_CFA_NOP);
    write_word(frames->items + start, (uint32_t)(frames->count - start - sizeof(uint32_t)));
}

static void add_common_entry(byte_list *frames, struct call_facts call)
{
    // clang-format off
    const uint8_t entry[] = {
        0, 0, 0, 0,          // the length
        0, 0, 0, 0,          // this is a CIE
        1, 'z', 'R', 0,      // its version, and which optional fields it has
        1, 0x78,             // code is measured in bytes, and the stack in steps of -8
        call.return_address,
        1, 0x1b,             // an FDE has a 32-bit distance to its code
        DW_CFA_DEF_CFA, call.stack_pointer, call.pushed_by_call,
    };
    // clang-format on
    memcpy(extend(frames, sizeof entry), entry, sizeof entry);
    if (call.pushed_by_call) {
        ARRAY_PUSH(*frames, (uint8_t)(DW_CFA_OFFSET | call.return_address));
        add_leb128(frames, 1);
    }
    end_entry(frames, 0);
}

static void add_row(byte_list *frames, struct call_facts call, struct unwind_row before,
                    struct unwind_row row)
{
    assert(row.offset >= before.offset);
    uint32_t advance = row.offset - before.offset;
    if (advance < 0x40) {
        ARRAY_PUSH(*frames, (uint8_t)(DW_CFA_ADVANCE_LOC | advance));
    } else {
        ARRAY_PUSH(*frames, DW_CFA_ADVANCE_LOC4);
        add_word(frames, advance);
    }
    ARRAY_PUSH(*frames, DW_CFA_DEF_CFA_OFFSET);
    add_leb128(frames, (uint64_t)row.frame_size + call.pushed_by_call);

    // A change to one register moves all that have higher numbers.
    uint32_t changed = before.saved_registers ^ row.saved_registers;
    for (unsigned number = changed ? (unsigned)__builtin_ctz(changed) : 32; number < 32; number++) {
        uint32_t bit = 1U << number;
        if (row.saved_registers & bit) {
            unsigned above = (unsigned)__builtin_popcount(row.saved_registers & (bit - 1));
            ARRAY_PUSH(*frames, (uint8_t)(DW_CFA_OFFSET | number));
            add_leb128(frames, call.pushed_by_call / REGISTER_SIZE + above + 1);
        } else if (before.saved_registers & bit) {
            ARRAY_PUSH(*frames, (uint8_t)(DW_CFA_RESTORE | number));
        }
    }
}

// Until the table has its place, the entry holds the code's offset instead of its distance.
static void describe_frame(struct unit_builder *builder, const struct piece *piece, uint32_t code)
{
    byte_list *frames = &builder->frames;
    struct call_facts call = call_facts_of(builder->target);
    if (frames->count == 0)
        add_common_entry(frames, call);
    size_t start = frames->count;
    add_word(frames, 0);
    add_word(frames, (uint32_t)frames->count);
    add_word(frames, code);
    add_word(frames, (uint32_t)piece->code.count);
    add_leb128(frames, 0); // the size of its optional fields
    struct unwind_row before = {0};
    ARRAY_FOR_EACH (row, piece->unwind_rows) {
        add_row(frames, call, before, *row);
        before = *row;
    }
    end_entry(frames, start);
}

static struct image_range add_table(struct unit_builder *builder, const void *items, size_t size)
{
    uint32_t offset =
        unit_builder_add_bytes(builder, (struct bytes){items, size}, sizeof(uint32_t));
    return (struct image_range){offset, (uint32_t)size};
}

static void add_unwind_table(struct unit_builder *builder)
{
    add_word(&builder->frames, 0); // which ends it
    struct image_range table = add_table(builder, builder->frames.items, builder->frames.count);
    builder->header.unwind_table = table;
    uint8_t *bytes = builder->bytes.items;
    for (uint32_t entry = table.offset, length; (length = read_word(bytes + entry)) > 0;
         entry += length + (uint32_t)sizeof length) {
        uint32_t field = entry + FDE_CODE_FIELD;
        if (entry > table.offset)
            write_word(bytes + field, read_word(bytes + field) - field);
    }
}

void unit_builder_begin(struct unit_builder *builder, enum image_target target,
                        enum image_tier tier)
{
    _Static_assert(sizeof builder->header <= IMAGE_UNIT_ALIGNMENT, "padding needs a header too");
    *builder = (struct unit_builder){.target = target,
                                     .header = {.alignment = IMAGE_UNIT_ALIGNMENT, .tier = tier}};
    extend(&builder->bytes, IMAGE_UNIT_ALIGNMENT);
}

uint32_t unit_builder_add_bytes(struct unit_builder *builder, struct bytes bytes,
                                uint32_t alignment)
{
    size_t offset = (size_t)align_up(builder->bytes.count, alignment);
    assert(offset + bytes.size <= UINT32_MAX);
    extend(&builder->bytes, offset - builder->bytes.count + bytes.size);
    if (bytes.size > 0)
        memcpy(builder->bytes.items + offset, bytes.data, bytes.size);
    return (uint32_t)offset;
}

void unit_builder_add_place(struct unit_builder *builder, struct place_row row)
{
    assert(row.offset >= builder->last_place.offset);
    uint8_t bytes[LONGEST_PLACE_ROW];
    size_t size = places_encode(builder->last_place, row, bytes);
    memcpy(extend(&builder->places, size), bytes, size);
    builder->last_place = row;
}

void unit_builder_add_piece(struct unit_builder *builder, uint32_t routine,
                            const struct piece *piece)
{
    struct bytes code = {piece->code.items, piece->code.count};
    uint32_t start = unit_builder_add_bytes(builder, code, PIECE_ALIGNMENT);
    ARRAY_PUSH(builder->symbols,
               (struct image_symbol){routine, .is_entry = true, {start, (uint32_t)code.size}});
    ARRAY_FOR_EACH (fixup, piece->fixups) {
        assert(fixup->place + sizeof(uint32_t) <= code.size);
        ARRAY_PUSH(builder->fixups,
                   (struct image_fixup){
                       .place = start + fixup->place,
                       .encoding = (uint16_t)fixup->encoding,
                       .destination = (uint16_t)fixup->destination,
                       .which = fixup->destination == FIXUP_TO_IMAGE ? 0 : (int32_t)fixup->routine,
                   });
    }
    ARRAY_FOR_EACH (row, piece->places)
        unit_builder_add_place(builder, (struct place_row){start + row->offset, row->place});
    describe_frame(builder, piece, start);
}

struct contents unit_builder_finish(struct unit_builder *builder)
{
    struct image_unit *header = &builder->header;
    if (builder->frames.count > 0)
        add_unwind_table(builder);
    if (builder->places.count > 0)
        header->places = add_table(builder, builder->places.items, builder->places.count);
    header->symbols = add_table(builder, builder->symbols.items,
                                builder->symbols.count * sizeof *builder->symbols.items);
    header->fixups = add_table(builder, builder->fixups.items,
                               builder->fixups.count * sizeof *builder->fixups.items);
    header->size = unit_builder_add_bytes(builder, (struct bytes){0}, IMAGE_UNIT_ALIGNMENT);
    memcpy(builder->bytes.items, header, sizeof *header);
    free(builder->symbols.items);
    free(builder->fixups.items);
    free(builder->frames.items);
    free(builder->places.items);
    return (struct contents){builder->bytes.items, builder->bytes.count};
}

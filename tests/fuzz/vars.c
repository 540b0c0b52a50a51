// Pepper's vars. The first line of the input is a message, and the rest chooses calls that a module
// makes on it. A model of the module's references checks the counts, and nothing may outlive them.
#include "tests/fuzz/support/guest_thread.h"

#include "irt/pepper/heap.h"
#include "irt/pepper/interfaces.h"
#include "irt/pepper/json.h"
#include "irt/pepper/packets.h"
#include "runtime/memory_file.h"

#include <jansson.h>
#include <string.h>

#define SLOT_COUNT 8
#define CALL_LIMIT 100
#define MEMORY_LIMIT (16 * (size_t)MIB)

// The arguments: > is a slot for the result, v a slot, + and - a slot that gains or loses a
// reference, = a slot whose resource gains one, n a number, t a text with its size, and p a place
// for a number.
static const struct call {
    const char *interface;
    size_t index;
    const char *arguments;
} calls[] = {
    {"PPB_Var;1.2", 0, "+"},
    {"PPB_Var;1.2", 1, "-"},
    {"PPB_Var;1.2", 2, ">t"},
    {"PPB_Var;1.0", 2, ">nt"},
    {"PPB_Var;1.2", 3, "vp"},
    {"PPB_Var;1.2", 4, "="},
    {"PPB_Var;1.2", 5, ">n"},
    {"PPB_VarArrayBuffer;1.0", 0, ">n"},
    {"PPB_VarArrayBuffer;1.0", 1, "vp"},
    {"PPB_VarArrayBuffer;1.0", 2, "v"},
    {"PPB_VarArray;1.0", 0, ">"},
    {"PPB_VarArray;1.0", 1, ">vn"},
    {"PPB_VarArray;1.0", 2, "vnv"},
    {"PPB_VarArray;1.0", 3, "v"},
    {"PPB_VarArray;1.0", 4, "vn"},
    {"PPB_VarDictionary;1.0", 0, ">"},
    {"PPB_VarDictionary;1.0", 1, ">vv"},
    {"PPB_VarDictionary;1.0", 2, "vvv"},
    {"PPB_VarDictionary;1.0", 3, "vv"},
    {"PPB_VarDictionary;1.0", 4, "vv"},
    {"PPB_VarDictionary;1.0", 5, ">v"},
};

static struct guest {
    struct pp_var slots[SLOT_COUNT];
    uint32_t number;
    uint8_t text[16];
} *guest;

// The id of each reference that the module holds.
static uint64_t held[CALL_LIMIT + 1];
static size_t held_count;

// Nothing here is a reason to end a module.
REPLACES(_exit, refuse_to_end);
void refuse_to_end(int status)
{
    report_finding(__FILE__, status, "the run ended");
}

static union guest_slot address_of(const void *memory)
{
    return slot_i32((uint32_t)(uintptr_t)memory);
}

static struct object *object_in(const struct pp_var *var)
{
    struct object *object = var->type >= VAR_STRING ? object_by_id(var->id) : NULL;
    return object && object->class->var_type == var->type ? object : NULL;
}

static void note_gain(const struct pp_var *var)
{
    if (object_in(var))
        held[held_count++] = var->id;
}

static void note_loss(const struct pp_var *var)
{
    size_t index = 0;
    while (index < held_count && held[index] != var->id)
        index++;
    if (index < held_count && object_in(var))
        held[index] = held[--held_count];
}

static void check_counts(void)
{
    for (size_t index = 0; index < held_count; index++) {
        uint32_t count = 0;
        for (size_t other = 0; other < held_count; other++)
            count += held[other] == held[index];
        const struct object *object = object_by_id(held[index]);
        REQUIRE(object && object->guest_references == count);
    }
}

// Small, or far past any memory: what lies between would use the limit up.
static uint32_t take_size(struct bytes *input)
{
    uint32_t size = (uint32_t)take_number(input);
    return size <= 2 * (size_t)KIB || size >= GIB / 2 ? size : size % 2 * (ARRAY_LENGTH_LIMIT / 2);
}

static void make_call(const struct call *call, struct bytes *input)
{
    static const struct irt_interface *const families[] = {pepper_var, pepper_containers};
    union guest_slot arguments[IRT_ARGUMENT_LIMIT] = {0}, *next = arguments;
    struct pp_var *first = &TAKE_ONE_OF(input, guest->slots);
    *next++ = address_of(first);
    for (const char *type = call->arguments + 1; *type; type++) {
        if (*type == 't') {
            uint32_t size = take_byte(input) % sizeof guest->text;
            take_into(input, guest->text, size);
            *next++ = address_of(guest->text);
            *next++ = slot_i32(size);
        } else {
            *next++ = *type == 'n'   ? slot_i32(take_size(input))
                      : *type == 'v' ? address_of(&TAKE_ONE_OF(input, guest->slots))
                                     : address_of(&guest->number);
        }
    }
    if (call->arguments[0] == '-')
        note_loss(first);
    union guest_slot result = irt_find_interface(families, COUNT_OF(families), call->interface)
                                  ->functions[call->index](arguments);
    if (call->arguments[0] == '=' && result.i32)
        held[held_count++] = result.i32;
    if (strchr(">+", call->arguments[0]))
        note_gain(first);
}

// A number, or a reference that may be stale, of another type, or somebody else's.
static void forge_var(struct bytes *input, uint32_t first_id)
{
    struct pp_var *var = &TAKE_ONE_OF(input, guest->slots);
    var->type = (uint32_t)take_number(input);
    if (var->type >= VAR_STRING)
        var->id = first_id + take_number(input);
    else
        take_into(input, &var->id, sizeof var->id);
}

// The JSON of a value, with its newline.
static struct {
    char text[64 * KIB];
    size_t size; // past the array if it did not fit
} written;

static void keep_piece(struct bytes piece)
{
    if (written.size + piece.size <= sizeof written.text)
        memcpy(written.text + written.size, piece.data, piece.size);
    written.size += piece.size;
}

// Wrapped as a blocking message. False if it cannot be written, or is too long to check quickly.
static bool write_wrapped(struct value value)
{
    static struct line line = {.write = keep_piece};
    written.size = 0;
    if (!check_json(value, &(struct error){0}))
        return false;
    line_append_text(&line, "{\"$blocking\":");
    append_json(&line, value);
    line_append_text(&line, "}");
    line_end(&line);
    return written.size < 64 * (size_t)KIB;
}

// Whether Jansson reads the text, or refuses it only for something that JSON allows.
static bool may_be_json(const char *text, size_t size, bool *is_certain)
{
    json_error_t failure;
    json_t *json = json_loadb(text, size, JSON_DECODE_ANY | JSON_ALLOW_NUL, &failure);
    json_decref(json);
    *is_certain = json != NULL;
    if (json)
        return true;
    enum json_error_code code = json_error_code(&failure);
    return code == json_error_null_byte_in_key || code == json_error_numeric_overflow ||
           strstr(failure.text, "invalid Unicode '");
}

// Any reader must take the line, and a terminal must be able to show it.
static void check_output(const struct pp_var *var)
{
    if (!write_wrapped(var_read(address_of(var).i32)))
        return;
    REQUIRE(may_be_json(written.text, written.size, &(bool){false}));
    written.text[written.size - 1] = 0;
    REQUIRE(strlen(written.text) == written.size - 1 && is_printable(written.text));
}

static bool read_copy(const void *text, size_t size, struct value *message, bool *is_blocking,
                      struct error *error)
{
    struct text_block *block = text_block_new(record_new(size + 1), size + 1);
    struct slice line = {block, memcpy(block->data, text, size), size};
    bool is_read = message_from_json(line, message, is_blocking, error);
    object_release(block);
    return is_read;
}

// Whatever has come in goes out, and comes in again the same.
static void check_round_trip(struct value message)
{
    REQUIRE(write_wrapped(message));
    char *first = strndup(written.text, written.size);
    bool is_blocking;
    REQUIRE(read_copy(written.text, written.size - 1, &message, &is_blocking, &(struct error){0}));
    REQUIRE(is_blocking && write_wrapped(message));
    REQUIRE(strlen(first) == written.size && memcmp(first, written.text, written.size) == 0);
    free(first);
    value_release(message);
}

// Our reader and Jansson must agree on what is JSON. Jansson overlooks some zero bytes.
static bool read_message(struct bytes line, struct value *message)
{
    bool is_json;
    bool may_be = may_be_json((const char *)line.data, line.size, &is_json);
    struct error error;
    bool is_read = read_copy(line.data, line.size, message, &(bool){false}, &error);
    if (is_read)
        REQUIRE(may_be);
    else if (is_json && !memchr(line.data, 0, line.size))
        REQUIRE(!strstr(error.message, "not JSON"));
    return is_read;
}

static void receive_message(struct bytes *input)
{
    const uint8_t *newline = memchr(input->data, '\n', input->size);
    struct bytes line = take_bytes(input, newline ? (size_t)(newline + 1 - input->data) : SIZE_MAX);
    struct value message;
    if (!read_message(line, &message))
        return;
    check_round_trip(message);
    var_give(address_of(guest->slots).i32, message);
    note_gain(guest->slots);
}

// What a page could send instead. The values are let go at once, and none may be left over.
static void receive_packet(struct bytes input)
{
    HOLD_LOCK;
    struct packet packet;
    packet_read(input, &packet, &(struct error){0});
    packet_release(&packet);
}

static uint32_t next_id(void)
{
    struct value probe = array_new();
    uint32_t id = probe.object->id;
    value_release(probe);
    return id;
}

// Counting cannot free a cycle.
static void break_cycles(struct object *object)
{
    struct value value = value_hold(value_of_object(object));
    for (uint32_t index = 0; value.type == VAR_ARRAY && index < value.array->count; index++)
        array_set(value.array, index, NULL_VALUE);
    if (value.type == VAR_DICTIONARY) {
        const struct member **members = dictionary_members(value.dictionary);
        for (uint32_t index = 0; index < value.dictionary->count; index++)
            dictionary_set(value.dictionary, members[index]->key, NULL_VALUE);
        record_free(members);
    }
    value_release(value);
}

static void release_all(uint32_t first_id)
{
    uint32_t end_id = next_id();
    pepper_lock();
    while (held_count > 0)
        object_release_for_guest(object_by_id(held[--held_count]));
    for (uint32_t id = first_id; id < end_id; id++)
        if (object_by_id(id))
            break_cycles(object_by_id(id));
    pepper_unlock();
    for (uint32_t id = first_id; id < end_id; id++)
        REQUIRE(!object_by_id(id));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    int file;
    struct sandbox_control *control = memory_file_share("control", sizeof *control + 1, &file);
    REQUIRE(control && dup2(file, SANDBOX_CONTROL_DESCRIPTOR) >= 0);
    control->settings = (struct sandbox_settings){.version = SANDBOX_PROTOCOL_VERSION,
                                                  .memory_limit = MEMORY_LIMIT,
                                                  .thread_limit = 1,
                                                  .strings_size = 1,
                                                  .pepper.flags = PEPPER_HAS_ROOT};
    control_start();
    memory_start(GUEST_FUNCTION_BASE);
    become_first_guest_thread();
    guest = must_write(heap_allocate(sizeof *guest), sizeof *guest);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {data, size};
    uint32_t first_id = next_id();
    *guest = (struct guest){0};
    receive_packet(input);
    receive_message(&input);
    for (int count = 0; count < CALL_LIMIT && input.size > 0; count++) {
        size_t choice = take_byte(&input) % (COUNT_OF(calls) + 2);
        if (choice < COUNT_OF(calls))
            make_call(&calls[choice], &input);
        else if (choice == COUNT_OF(calls))
            forge_var(&input, first_id);
        else
            check_output(&TAKE_ONE_OF(&input, guest->slots));
    }
    check_counts();
    release_all(first_id);
    return 0;
}

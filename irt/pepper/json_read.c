// Reads JSON (RFC 8259) straight into values.
//
// We have our own reader because a message can be any JSON that a browser reads, must count against
// the memory limit while it is being read, and can be hundreds of megabytes long. Jansson and
// json-c build a tree of their own first, a byte at a time. Jansson also refuses half of a
// surrogate pair,
// \u0000 in a key and 1e999, and json-c cuts such a key short. yyjson is not in Debian 12.
//
// The reader keeps a stack of the arrays and dictionaries that are open, and does not recurse, so
// only memory limits their depth. A string is unescaped where it lies, which never lengthens it.
// The text ends with a zero byte, which no token contains, so no scan can run past the end.
#include "base/text.h"
#include "irt/pepper/base64.h"
#include "irt/pepper/files.h"
#include "irt/pepper/json.h"

#include <assert.h>
#include <string.h>

// An array or a dictionary that is open.
struct level {
    struct value container; // a reference
    struct string *key;     // a reference to the key whose value comes next, or null
    char closer;            // ']' or '}'
    bool has_items;
};

struct reader {
    const char *start, *end;
    char *next;
    struct text_block *block; // that the text is in
    struct level *levels;
    size_t depth, capacity;
    struct value result; // a reference
    struct error *error;
};

static bool fail_expecting(const struct reader *reader, const char *wanted)
{
    const char *hint = "use --text to send plain lines";
    if (reader->next == reader->end && reader->depth > 0)
        hint = "a message must be all on one line";
    else if (reader->next < reader->end && *reader->next == 0)
        hint = "if the input is UTF-16, convert it to UTF-8";
    else if (reader->next > reader->start && reader->next[-1] == '\r')
        hint = "a line must end with LF or CRLF, not with CR alone";
    return FAIL(reader->error, "not JSON (expected %s at byte %td); %s", wanted,
                reader->next - reader->start + 1, hint);
}

// Skips white space, and returns the byte that follows it.
static char peek(struct reader *reader)
{
    while (*reader->next == ' ' || *reader->next == '\t' || *reader->next == '\r' ||
           *reader->next == '\n')
        reader->next++;
    return *reader->next;
}

// Takes the next byte if it is this one.
static bool take(struct reader *reader, char byte)
{
    if (*reader->next != byte)
        return false;
    reader->next++;
    return true;
}

// Strings

// The number in an escape such as \u00e9, or -1 if the text does not start with one.
static int32_t code_unit_at(const char *text)
{
    if (text[0] != '\\' || text[1] != 'u')
        return -1;
    int32_t unit = 0;
    for (size_t index = 2; index < 6; index++) {
        char digit = text[index];
        if (digit >= '0' && digit <= '9')
            unit = 16 * unit + digit - '0';
        else if (digit >= 'a' && digit <= 'f')
            unit = 16 * unit + digit - 'a' + 10;
        else if (digit >= 'A' && digit <= 'F')
            unit = 16 * unit + digit - 'A' + 10;
        else
            return -1;
    }
    return unit;
}

// Returns the end of what it wrote.
// A character past U+FFFF is written as two escapes, called a surrogate pair. Half of a pair has no
// UTF-8, and becomes U+FFFD, as it did in Chrome.
static bool read_unicode_escape(struct reader *reader, uint32_t *character)
{
    int32_t unit = code_unit_at(reader->next);
    if (unit < 0)
        return fail_expecting(reader, "a valid escape");
    reader->next += 6;
    *character = (uint32_t)unit;
    if (unit < 0xd800 || unit >= 0xe000)
        return true;
    int32_t second = code_unit_at(reader->next);
    if (unit < 0xdc00 && second >= 0xdc00 && second < 0xe000) {
        reader->next += 6;
        *character = (uint32_t)(0x10000 + (unit - 0xd800) * 0x400 + (second - 0xdc00));
    } else {
        *character = 0xfffd;
    }
    return true;
}

static bool read_escape(struct reader *reader, uint32_t *character)
{
    static const uint8_t meanings[256] = {['"'] = '"',  ['\\'] = '\\', ['/'] = '/',  ['b'] = '\b',
                                          ['f'] = '\f', ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t'};
    *character = meanings[(uint8_t)reader->next[1]];
    if (*character == 0)
        return read_unicode_escape(reader, character);
    reader->next += 2;
    return true;
}

// How many bytes at the start of a string's text stand for themselves. JSON allows more of them
// than plain_length does.
static size_t literal_length(const char *text, size_t size)
{
    size_t at = plain_length(text, size);
    while ((uint8_t)text[at] >= 0x7f)
        at += 1 + plain_length(text + at + 1, size - at - 1);
    return at;
}

// The opening quote has been taken.
static bool read_string(struct reader *reader, struct slice *string)
{
    char *target = reader->next;
    *string = (struct slice){.block = reader->block, .text = target};
    while (!take(reader, '"')) {
        if (*reader->next == '\\') {
            uint32_t character;
            if (!read_escape(reader, &character))
                return false;
            target += character_to_utf8(character, target);
            continue;
        }
        size_t length = literal_length(reader->next, (size_t)(reader->end - reader->next));
        if (length == 0)
            return fail_expecting(reader, "'\"'");
        if (target != reader->next)
            memmove(target, reader->next, length);
        target += length;
        reader->next += length;
    }
    *target = 0;
    string->size = (size_t)(target - string->text);
    return true;
}

// Numbers and words

static bool read_digits(struct reader *reader)
{
    const char *first = reader->next;
    while (*reader->next >= '0' && *reader->next <= '9')
        reader->next++;
    return reader->next > first ? true : fail_expecting(reader, "a digit");
}

// As in a browser, a number too large for a double is infinite, and one too small is zero.
static bool read_number(struct reader *reader, struct value *value)
{
    const char *text = reader->next;
    take(reader, '-');
    if (!take(reader, '0') && !read_digits(reader))
        return false;
    const char *end_of_integer = reader->next;
    if (take(reader, '.') && !read_digits(reader))
        return false;
    if (take(reader, 'e') || take(reader, 'E')) {
        if (!take(reader, '+'))
            take(reader, '-');
        if (!read_digits(reader))
            return false;
    }
    long long integer = strtoll(text, NULL, 10);
    if (reader->next == end_of_integer && integer >= INT32_MIN && integer <= INT32_MAX)
        *value = (struct value){VAR_INT32, .integer = (int32_t)integer};
    else
        *value = (struct value){VAR_DOUBLE, .real = strtod(text, NULL)};
    return true;
}

static bool read_word(struct reader *reader, struct value *value)
{
    static const struct word {
        const char *text;
        struct value value;
    } words[] = {{"null", {.type = VAR_NULL}},
                 {"true", {VAR_BOOL, .integer = true}},
                 {"false", {VAR_BOOL, .integer = false}}};
    for (const struct word *word = words; word < words + COUNT_OF(words); word++) {
        if (strncmp(reader->next, word->text, strlen(word->text)) == 0) {
            reader->next += strlen(word->text);
            *value = word->value;
            return true;
        }
    }
    return fail_expecting(reader, "a value");
}

// Dictionaries of one member that stand for something else

static bool is_text(const char *text, size_t size, const char *expected)
{
    return size == strlen(expected) && memcmp(text, expected, size) == 0;
}

// Null unless the dictionary has this key and no other.
static const struct member *only_member(const struct dictionary *dictionary, const char *key)
{
    if (dictionary->count != 1)
        return NULL;
    const struct member **members = dictionary_members(dictionary);
    const struct member *member = members[0];
    record_free(members);
    return is_text(member->key->text, member->key->size, key) ? member : NULL;
}

static bool make_buffer(struct slice base64, struct value *value, struct error *error)
{
    size_t length = base64_remove_spaces(base64.text, base64.size);
    uint32_t size = (uint32_t)base64_decoded_size(base64.text, length);
    *value = buffer_new(size);
    if (value->type != VAR_BUFFER)
        return FAIL(error, NO_ROOM);
    if (!base64_decode(base64.text, length, must_write(value->buffer->address, size)))
        return FAIL(error, "\"$bytes\" must hold base64, with its padding");
    return true;
}

static bool make_resource(struct slice name, struct value *value, struct error *error)
{
    if (!is_text(name.text, name.size, "filesystem"))
        return FAIL(error,
                    "the only \"$resource\" is \"filesystem\": there are no audio or video tracks");
    struct object *system = file_system_for_message();
    if (!system)
        return FAIL(error, "there is no file system to send; give one with --dir FOLDER:/");
    *value = resource_var_new(system);
    object_release(system);
    return value->type == VAR_RESOURCE ? true : FAIL(error, NO_ROOM);
}

// The stack of containers

static struct level *innermost(const struct reader *reader)
{
    assert(reader->depth > 0);
    return &reader->levels[reader->depth - 1];
}

// Puts a finished value in its place, and takes its reference. Of two members with the same key,
// the later is kept.
static bool store(struct reader *reader, struct value value)
{
    if (reader->depth == 0) {
        reader->result = value;
        return true;
    }
    struct level *level = innermost(reader);
    struct value container = level->container;
    bool is_stored = container.type == VAR_ARRAY
                         ? array_set(container.array, container.array->count, value)
                         : dictionary_set(container.dictionary, level->key, value);
    value_release(value);
    object_release(level->key);
    level->key = NULL;
    level->has_items = true;
    if (!is_stored && container.type == VAR_ARRAY && container.array->count == ARRAY_LENGTH_LIMIT)
        return FAIL(reader->error, "an array can have at most %u items", ARRAY_LENGTH_LIMIT);
    return is_stored ? true : FAIL(reader->error, NO_ROOM);
}

// Whether the value that has just been read is all that its dictionary holds, and has this key.
static bool is_alone_under(struct reader *reader, const char *key)
{
    const struct level *level = reader->depth > 0 ? innermost(reader) : NULL;
    if (!level || !level->key || !is_text(level->key->text, level->key->size, key))
        return false;
    const struct dictionary *so_far = level->container.dictionary;
    return peek(reader) == '}' && (so_far->count == 0 || only_member(so_far, key));
}

// Makes the innermost container an empty place, for the value that it turned out to stand for.
static struct value *vacate_container(struct reader *reader)
{
    struct level *level = innermost(reader);
    value_replace(&level->container, NULL_VALUE);
    return &level->container;
}

static bool store_string(struct reader *reader, struct slice string)
{
    if (is_alone_under(reader, "$bytes"))
        return make_buffer(string, vacate_container(reader), reader->error);
    if (is_alone_under(reader, "$resource"))
        return make_resource(string, vacate_container(reader), reader->error);
    struct value value = string_from_slice(string);
    return value.type == VAR_STRING ? store(reader, value) : FAIL(reader->error, NO_ROOM);
}

// Takes the container's reference.
static bool open_container(struct reader *reader, struct value container, char closer)
{
    if (container.type == VAR_NULL)
        return FAIL(reader->error, NO_ROOM);
    struct level *levels =
        record_try_make_room(reader->levels, reader->depth, &reader->capacity, sizeof *levels);
    if (!levels) {
        value_release(container);
        return FAIL(reader->error, NO_ROOM);
    }
    reader->levels = levels;
    levels[reader->depth++] = (struct level){.container = container, .closer = closer};
    return true;
}

// Gives the caller the container's reference.
static struct value close_container(struct reader *reader)
{
    const struct level *level = innermost(reader);
    reader->depth--;
    object_release(level->key);
    return level->container;
}

// The grammar

// Reads a whole value, or only the opening bracket of a container.
static bool read_value(struct reader *reader)
{
    char first = peek(reader);
    if (take(reader, '['))
        return open_container(reader, array_new(), ']');
    if (take(reader, '{'))
        return open_container(reader, dictionary_new(), '}');
    if (take(reader, '"')) {
        struct slice string;
        return read_string(reader, &string) ? store_string(reader, string) : false;
    }
    struct value value;
    bool is_number = first == '-' || (first >= '0' && first <= '9');
    bool is_read = is_number ? read_number(reader, &value) : read_word(reader, &value);
    return is_read ? store(reader, value) : false;
}

static bool expect(struct reader *reader, char byte, const char *description)
{
    peek(reader);
    return take(reader, byte) ? true : fail_expecting(reader, description);
}

static bool read_key(struct reader *reader)
{
    struct slice text;
    if (!expect(reader, '"', "a key in double quotes") || !read_string(reader, &text))
        return false;
    struct value key = string_from_slice(text);
    if (key.type != VAR_STRING)
        return FAIL(reader->error, NO_ROOM);
    innermost(reader)->key = key.string;
    return expect(reader, ':', "':'");
}

// Reads the closing bracket of the innermost container, or else its next item.
static bool continue_container(struct reader *reader)
{
    const struct level *level = innermost(reader);
    bool is_array = level->closer == ']';
    peek(reader);
    if (take(reader, level->closer))
        return store(reader, close_container(reader));
    if (level->has_items && !expect(reader, ',', is_array ? "',' or ']'" : "',' or '}'"))
        return false;
    if (!is_array && !read_key(reader))
        return false;
    return read_value(reader);
}

static bool read_text(struct reader *reader)
{
    size_t size = (size_t)(reader->end - reader->start);
    size_t good = utf8_length(reader->start, size);
    if (good < size)
        return FAIL(reader->error, "not JSON (byte %zu is not UTF-8); convert the input to UTF-8",
                    good + 1);
    if (!read_value(reader))
        return false;
    while (reader->depth > 0)
        if (!continue_container(reader))
            return false;
    peek(reader);
    return reader->next == reader->end ? true : fail_expecting(reader, "the end of the line");
}

bool message_from_json(struct slice line, struct value *value, bool *is_blocking,
                       struct error *error)
{
    assert(line.text[line.size] == 0);
    struct reader reader = {.start = line.text,
                            .end = line.text + line.size,
                            .next = line.text,
                            .block = line.block,
                            .error = error};
    bool is_read = read_text(&reader);
    while (reader.depth > 0)
        value_release(close_container(&reader));
    record_free(reader.levels);
    if (is_read) {
        const struct member *wrapped = NULL;
        if (reader.result.type == VAR_DICTIONARY)
            wrapped = only_member(reader.result.dictionary, "$blocking");
        *is_blocking = wrapped != NULL;
        *value = value_hold(wrapped ? wrapped->value : reader.result);
    }
    value_release(reader.result);
    return is_read;
}

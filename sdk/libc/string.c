// The string functions that programs spend time in, eight bytes at a step. The ABI has no way to
// turn a vector comparison into a bit mask, so words are faster than vectors.
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

// These read past the end of a string, though never into another page. The optimiser must not see
// that next to the string's definition.
#define OVERREADS __attribute__((noinline))

typedef uint64_t word;
enum {
    WORD_SIZE = sizeof(word),
    SMALLEST_PAGE = 4096
};

static const word ones = 0x0101010101010101, highs = 0x8080808080808080;

static word load(const void *address)
{
    word value;
    __builtin_memcpy(&value, address, sizeof value);
    return value;
}

// Marks the first zero byte with its high bit. Later bytes may be marked wrongly.
static word zero_marks(word value)
{
    return (value - ones) & ~value & highs;
}

static size_t first_marked(word marks)
{
    return (size_t)__builtin_ctzll(marks) / 8;
}

static bool nears_page_end(const void *address)
{
    return (uintptr_t)address % SMALLEST_PAGE > SMALLEST_PAGE - WORD_SIZE;
}

static const char *word_containing(const void *address)
{
    return (const char *)((uintptr_t)address & -(uintptr_t)WORD_SIZE);
}

// All ones in the bytes of the aligned word that come before the address.
static word bytes_before(const void *address)
{
    return ~(~(word)0 << (uintptr_t)address % WORD_SIZE * 8);
}

OVERREADS size_t strlen(const char *text)
{
    const char *at = word_containing(text);
    word marks = zero_marks(load(at) | bytes_before(text));
    while (!marks)
        marks = zero_marks(load(at += WORD_SIZE));
    return (size_t)(at - text) + first_marked(marks);
}

OVERREADS char *__strchrnul(const char *text, int character)
{
    word pattern = ones * (unsigned char)character;
    const char *at = word_containing(text);
    for (word skipped = bytes_before(text);; at += WORD_SIZE, skipped = 0) {
        word value = load(at);
        word marks = zero_marks(value | skipped) | zero_marks((value ^ pattern) | skipped);
        if (marks)
            return (char *)at + first_marked(marks);
    }
}

weak_alias(__strchrnul, strchrnul);

char *strrchr(const char *text, int character)
{
    const char *last = NULL;
    for (; *(text = __strchrnul(text, character)); text++)
        last = text;
    return (char *)((char)character ? last : text);
}

OVERREADS void *memchr(const void *memory, int character, size_t size)
{
    if (!size)
        return NULL;
    word pattern = ones * (unsigned char)character;
    const char *at = word_containing(memory);
    uint64_t left = (uint64_t)size + (uintptr_t)memory % WORD_SIZE; // counted from `at`
    word marks = zero_marks((load(at) ^ pattern) | bytes_before(memory));
    for (; !marks && left > WORD_SIZE; left -= WORD_SIZE)
        marks = zero_marks(load(at += WORD_SIZE) ^ pattern);
    return marks && first_marked(marks) < left ? (char *)at + first_marked(marks) : NULL;
}

static int difference_at(const char *left, const char *right, size_t index)
{
    return (unsigned char)left[index] - (unsigned char)right[index];
}

// That of their lowest bytes that differ. Loading those again would take longer.
static int difference_of_words(word left, word right)
{
    size_t shift = 8 * first_marked(left ^ right);
    return (unsigned char)(left >> shift) - (unsigned char)(right >> shift);
}

OVERREADS int memcmp(const void *left_memory, const void *right_memory, size_t size)
{
    const char *left = left_memory, *right = right_memory;
    for (; size >= WORD_SIZE; left += WORD_SIZE, right += WORD_SIZE, size -= WORD_SIZE) {
        if (load(left) != load(right))
            return difference_of_words(load(left), load(right));
    }
    if (size && !nears_page_end(left) && !nears_page_end(right)) {
        word marks = (load(left) ^ load(right)) & ~(~(word)0 << size * 8);
        return marks ? difference_of_words(load(left), load(right)) : 0;
    }
    for (size_t i = 0; i < size; i++)
        if (left[i] != right[i])
            return difference_at(left, right, i);
    return 0;
}

weak_alias(memcmp, bcmp);

static inline __attribute__((always_inline)) int compare_text(const char *left, const char *right,
                                                              bool is_limited, size_t limit)
{
    for (size_t at = 0; !is_limited || at < limit;) {
        if (__builtin_expect(nears_page_end(left + at) || nears_page_end(right + at), 0)) {
            if (left[at] != right[at] || !left[at])
                return difference_at(left, right, at);
            at++;
            continue;
        }
        word value = load(left + at);
        word marks = (value ^ load(right + at)) | zero_marks(value);
        if (marks) {
            at += first_marked(marks);
            return !is_limited || at < limit ? difference_at(left, right, at) : 0;
        }
        at += WORD_SIZE;
    }
    return 0;
}

OVERREADS int strcmp(const char *left, const char *right)
{
    return compare_text(left, right, false, 0);
}

OVERREADS int strncmp(const char *left, const char *right, size_t limit)
{
    return compare_text(left, right, true, limit);
}

char *__stpcpy(char *destination, const char *text)
{
    size_t length = strlen(text);
    __builtin_memcpy(destination, text, length + 1);
    return destination + length;
}

weak_alias(__stpcpy, stpcpy);

void explicit_bzero(void *memory, size_t size)
{
    static void *(*volatile const unseen_memset)(void *, int, size_t) = memset;
    unseen_memset(memory, 0, size);
}

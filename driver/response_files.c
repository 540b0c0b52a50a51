#include "driver/response_files.h"

#include "base/file.h"

#include <ctype.h>
#include <string.h>

enum {
    DEEPEST_NESTING = 16
};

// Unquotes the next word in place, by gcc's rules. Returns null at the end.
static char *next_word(char **cursor)
{
    char *from = *cursor;
    while (isspace((unsigned char)*from))
        from++;
    if (!*from)
        return NULL;
    char *word = from, *to = from;
    for (char quote = 0; *from && (quote || !isspace((unsigned char)*from)); from++) {
        if (*from == '\\' && from[1])
            *to++ = *++from;
        else if (*from == quote)
            quote = 0;
        else if (!quote && (*from == '"' || *from == '\''))
            quote = *from;
        else
            *to++ = *from;
    }
    *cursor = *from ? from + 1 : from;
    *to = '\0';
    return word;
}

static bool expand(word_list *words, const char *word, unsigned depth, struct error *error)
{
    if (word[0] != '@') {
        ARRAY_PUSH(*words, word);
        return true;
    }
    if (depth == DEEPEST_NESTING)
        return FAIL(error, "%s: response files are nested too deeply", word + 1);
    struct contents file;
    if (!read_file(word + 1, (size_t)256 * MIB, &file, error))
        return FAIL_WITHIN(error, "%s", word + 1);
    char *cursor = (char *)file.data;
    if (strlen(cursor) != file.size)
        return FAIL(error, "%s: a response file must be UTF-8 text", word + 1);
    if (strncmp(cursor, "\xef\xbb\xbf", 3) == 0)
        cursor += 3;
    for (char *inner; (inner = next_word(&cursor));)
        if (!expand(words, inner, depth + 1, error))
            return false;
    return true;
}

bool append_expanded(word_list *words, const char *word, struct error *error)
{
    return expand(words, word, 0, error);
}

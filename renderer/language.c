#include "renderer/language.h"

#include "base/common.h"
#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

// The version comes first, so that no shader can choose the language of OpenGL ES 3.
static const char preamble[] = "#version 100\n"
                               "precision highp int;\n"
                               "precision highp sampler2D;\n"
                               "precision highp samplerCube;\n"
                               "#line 1\n";

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

// If the text begins with the word, returns what follows it. If not, or for null, returns null.
static const char *after_word(const char *text, const char *word)
{
    if (!text || word_length(text) != strlen(word) || strncmp(text, word, strlen(word)) != 0)
        return NULL;
    return text + strlen(word);
}

static const char *after_blanks(const char *text)
{
    return text ? text + strspn(text, " \t") : NULL;
}

static const char *after_version_100(const char *text)
{
    if (*text != '#')
        return NULL;
    return after_word(after_blanks(after_word(after_blanks(text + 1), "version")), "100");
}

// Chrome on a desktop ignored precision, so modules that ask for too little were never seen to
// fail. llvmpipe would really give them 16 bits.
char *language_adapt(const char *source)
{
    char *adapted = allocate(sizeof preamble + 2 * strlen(source), 1);
    char *end = stpcpy(adapted, preamble);
    while (*source) {
        size_t length = word_length(source);
        if (after_version_100(source)) {
            source = after_version_100(source);
        } else if (after_word(source, "lowp") || after_word(source, "mediump")) {
            end = stpcpy(end, "highp");
            source += length;
        } else {
            length = length ? length : 1;
            end = mempcpy(end, source, length);
            source += length;
        }
    }
    return adapted;
}

static const char *after_line(const char *text)
{
    for (; *text && *text != '\n'; text++)
        if (*text == '\\' && text[1])
            text += text[1] == '\r' && text[2] ? 2 : 1;
    return text;
}

// A comment or a directive counts as one token, and so does each blank.
static const char *after_token(const char *text)
{
    if (*text == '#' || strncmp(text, "//", 2) == 0)
        return after_line(text);
    if (strncmp(text, "/*", 2) == 0) {
        const char *end = strstr(text + 2, "*/");
        return end ? end + 2 : strchr(text, 0);
    }
    size_t length = word_length(text);
    return text + (length ? length : 1);
}

static int nesting_of(const char *token)
{
    return (*token == '(' || *token == '{') - (*token == ')' || *token == '}');
}

// The first of `stops` that is outside all parentheses and braces, or else the end of the text.
static const char *find_outermost(const char *text, const char *stops)
{
    for (int depth = 0; *text && (depth != 0 || !strchr(stops, *text)); text = after_token(text))
        depth += nesting_of(text);
    return text;
}

static const char *last_word(const char *start, const char *end)
{
    const char *word = end;
    for (const char *token = start; token < end; token = after_token(token))
        if (word_length(token) > 0)
            word = token;
    return word;
}

// Whether the global declaration that has a = at `equals` is of constants. The text from `start`
// may begin with whole functions, since no semicolon ends those.
static bool declares_constants(const char *start, const char *equals)
{
    bool is_constant = false;
    int depth = 0;
    for (const char *token = start; token < equals; token = after_token(token)) {
        depth += nesting_of(token);
        is_constant |= depth == 0 && after_word(token, "const");
    }
    return is_constant;
}

static void put_between(FILE *output, const char *start, const char *end)
{
    fwrite(start, 1, (size_t)(end - start), output);
}

// Turns `float a = b, c;` into `float a, c; void pnacl_start_0() { a = b; }`. The macro after that
// shows whether the preprocessor has kept it.
static void split_declaration(FILE *output, const char *start, const char *end, unsigned number)
{
    for (const char *rest = start; rest < end;) {
        const char *equals = find_outermost(rest, "=;");
        put_between(output, rest, equals);
        rest = find_outermost(equals, ",;");
    }
    fprintf(output, "; void pnacl_start_%u() {", number);
    for (const char *rest = start, *equals; (equals = find_outermost(rest, "=;")) < end;) {
        const char *name = last_word(rest, equals);
        rest = find_outermost(equals, ",;");
        put_between(output, name, rest);
        fputc(';', output);
    }
    fprintf(output, "}\n#define PNACL_HAS_%u\n", number);
}

// Returns how many declarations it has split.
static unsigned split_declarations(FILE *output, const char *source)
{
    unsigned count = 0;
    while (*source) {
        const char *equals = find_outermost(source, "=;"), *end = find_outermost(equals, ";");
        const char *next = *end ? end + 1 : end;
        if (equals < end && !declares_constants(source, equals))
            split_declaration(output, source, end, count++);
        else
            put_between(output, source, next);
        source = next;
    }
    return count;
}

char *language_move_initialisers(const char *source)
{
    char *moved = NULL;
    size_t size;
    FILE *output = open_memstream(&moved, &size);
    if (!output)
        return NULL;
    fputs("#define main pnacl_main\n", output);
    unsigned count = split_declarations(output, source);
    fputs("\n#undef main\nvoid main() {\n", output);
    for (unsigned number = 0; number < count; number++)
        fprintf(output, "#ifdef PNACL_HAS_%u\npnacl_start_%u();\n#endif\n", number, number);
    fputs("pnacl_main(); }\n", output);
    if (fclose(output) == 0 && count > 0)
        return moved;
    free(moved);
    return NULL;
}

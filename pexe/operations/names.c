// The names of the functions that carry reserved operations.
#include "pexe/operations/operation.h"

#include <ctype.h>
#include <stdio.h>

static const char *const element_names[] = {
    [PEXE_I1] = "i1",   [PEXE_I8] = "i8",     [PEXE_I16] = "i16",    [PEXE_I32] = "i32",
    [PEXE_I64] = "i64", [PEXE_FLOAT] = "f32", [PEXE_DOUBLE] = "f64",
};

static void print_shape(FILE *stream, struct shape shape)
{
    fputc('.', stream);
    if (shape.lanes)
        fprintf(stream, "v%u", shape.lanes);
    fputs(element_names[shape.element], stream);
}

char *operation_function_name(const struct operation *operation)
{
    char *name;
    size_t size;
    FILE *stream = open_memstream(&name, &size);
    if (!stream)
        abort();
    fprintf(stream, OPERATION_PREFIX "%s", operation->name);
    print_shape(stream, operation->from);
    print_shape(stream, operation->to);
    fprintf(stream, ".%u", operation->part);
    for (unsigned i = 0; i < operation->number_count; i++)
        fprintf(stream, ".%u", operation->numbers[i]);
    fclose(stream);
    return name;
}

// These take a word that may be null.
static bool parse_number(const char *word, unsigned *number)
{
    if (!word || !isdigit((unsigned char)*word))
        return false;
    char *end;
    unsigned long value = strtoul(word, &end, 10);
    *number = (unsigned)value;
    return *end == '\0' && value <= UINT8_MAX;
}

static bool parse_shape(char *word, struct shape *shape)
{
    if (!word)
        return false;
    unsigned long lanes = *word == 'v' ? strtoul(word + 1, &word, 10) : 0;
    for (enum pexe_type element = PEXE_I1; element <= PEXE_DOUBLE; element++) {
        if (strcmp(word, element_names[element]) == 0) {
            *shape = (struct shape){element, (unsigned)lanes};
            return lanes <= MOST_LANES;
        }
    }
    return false;
}

bool operation_parse(const char *function_name, struct operation *operation)
{
    if (!is_operation_name(function_name))
        return false;
    *operation = (struct operation){0};
    AUTO_FREE char *copy = allocate_text("%s", function_name + strlen(OPERATION_PREFIX));
    char *rest = copy;
    snprintf(operation->name, sizeof operation->name, "%s", strsep(&rest, "."));
    if (!parse_shape(strsep(&rest, "."), &operation->from) ||
        !parse_shape(strsep(&rest, "."), &operation->to) ||
        !parse_number(strsep(&rest, "."), &operation->part))
        return false;
    while (rest) {
        unsigned number;
        if (operation->number_count == MOST_LANES || !parse_number(strsep(&rest, "."), &number))
            return false;
        operation->numbers[operation->number_count++] = (uint8_t)number;
    }
    return true;
}

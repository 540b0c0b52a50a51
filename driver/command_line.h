// A command line in cc's language, sorted into what clang needs and what the link needs.
#pragma once

#include "driver/response_files.h"

#include <stdint.h>

enum input_kind {
    INPUT_SOURCE,
    INPUT_ASSEMBLY,
    INPUT_FILE,    // an object or an archive
    INPUT_LIBRARY, // the NAME of -lNAME
};

struct input {
    enum input_kind kind;
    const char *name;
    const char *language; // from -x, or null
    bool whole_archive;
};

static inline bool is_compiled(const struct input *input)
{
    return input->kind == INPUT_SOURCE || input->kind == INPUT_ASSEMBLY;
}

enum action {
    ACTION_LINK,
    ACTION_RUN_CLANG,
    ACTION_HELP,
    ACTION_VERSION,
    ACTION_LINKER_VERSION,
    ACTION_PRINT_SEARCH_FOLDERS,
    ACTION_PRINT_TARGET,
    ACTION_PRINT_PREFIX
};

enum product {
    PRODUCT_PEXE,
    PRODUCT_OBJECT,  // -r or -shared
    PRODUCT_BITCODE, // the whole program, optimised but not yet simplified
    PRODUCT_TEXT,    // the same as LLVM assembly
};

enum exception_mode {
    EXCEPTIONS_BY_FLAG,
    EXCEPTIONS_BY_SETJMP,
    EXCEPTIONS_NONE
};

struct command_line {
    // The caller sets these.
    bool is_cxx;
    const char *prefix; // where the user installs libraries for pexes

    enum action action;
    ARRAY(struct input) inputs;
    const char *output; // or null
    word_list clang_options;
    bool makes_objects, shows_clang_version;

    enum product product;
    enum exception_mode exceptions;
    unsigned optional_passes; // a set, for optional_passes.c
    int level;                // of optimisation, or -1
    unsigned part_count;      // to optimise the program in, or 0 to go by its size
    word_list library_folders, required_symbols, wrapped_symbols, exports;
    bool has_debug_option, strips_names, strips_debug_information, allows_duplicates;
    bool is_shared, prefers_archives, is_runnable;
    const char *soname;  // or null
    uint32_t stack_size; // or 0
    bool omits_start, omits_libraries, omits_cxx_library;
};

bool parse_command_line(int count, char **arguments, struct command_line *line,
                        struct error *error);

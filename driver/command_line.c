// Build systems pass pnacl-cc whatever they would pass to cc, so this follows cc's grammar and not
// getopt's. Each word is matched against lists of shell patterns. It is then an input, an option of
// our own, an option for the link, one that means nothing for a pexe, or else one for clang.
#include "driver/command_line.h"

#include "base/common.h"
#include "driver/instrumentation.h"
#include "driver/optional_passes.h"
#include "driver/parts.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

// These lists hold patterns for fnmatch, with a space after each.

static const char source_files[] =
    "*.c *.i *.h *.cc *.cp *.cpp *.cxx *.c++ *.C *.CPP *.ii *.hh *.hpp *.hxx *.ll - ";
static const char options_that_stop_early[] = "-c -S -E -M -MM -fsyntax-only -### ";
static const char clang_options_with_value[] =
    "-[IDUB] -include -include-pch -imacros -isystem -idirafter -iquote -isysroot -iprefix "
    "-iwithprefix* -M[FTQJ] -Xclang -Xpreprocessor -Xassembler -mllvm --param --sysroot ";

// A pexe is always static and position-independent, its return addresses are out of reach, and the
// processor is the translator's choice.
static const char pointless_options[] =
    "-f[pP][iI][cCeE] -fno-[pP][iI][cCeE] -pie -no-pie -static-* -shared-libgcc -rdynamic "
    "-flto* -fno-lto -f*fat-lto-objects -fuse-ld=* -f*use-linker-plugin -f*stack-protector* "
    "-f*stack-clash-protection -fcf-protection* -fno-plt -march=native -mcpu=native -mtune=* -m32 "
    "-stdlib=libc++ -gsplit-dwarf* -gz -gz=* ";
static const char pointless_linker_options[] =
    "-[EOgx()] -O[0-9] -B* -*as-needed -*export-dynamic -*gc-sections -*start-group -*end-group "
    "-*build-id* -*hash-style=* -*no-undefined -*new-dtags -*warn-* -*fatal-warnings -*sort-* "
    "-*eh-frame-hdr -*relax -*icf=* -*rpath*=* -*version-script=* -*Map=* -*exclude-libs=* "
    "-*dynamic-list=* -*discard-* -*shlib-undefined -*push-state -*pop-state -*pie "
    "-*compress-debug-sections=* -*undefined-version -*default-symver -*color-diagnostics* "
    "-*export-dynamic-symbol=* -*retain-symbols-file=* -*copy-dt-needed-entries -*keep-memory ";
static const char pointless_linker_options_with_value[] =
    "-R -*rpath -*rpath-link -*version-script -*Map -*exclude-libs -*dynamic-list "
    "-*retain-symbols-file ";

struct parser {
    struct command_line *line;
    word_list words;
    size_t next;
    const char *language;
    bool whole_archive;
    struct error *error;
};

static bool matches(const char *word, const char *patterns)
{
    for (const char *end; (end = strchr(patterns, ' ')); patterns = end + 1) {
        AUTO_FREE char *pattern = allocate_text("%.*s", (int)(end - patterns), patterns);
        if (fnmatch(pattern, word, 0) == 0)
            return true;
    }
    return false;
}

static bool take_value(struct parser *parser, const char *option, const char **value)
{
    if (parser->next == parser->words.count)
        return FAIL(parser->error, "%s needs a value", option);
    *value = parser->words.items[parser->next++];
    return true;
}

// For -xVALUE, --name=VALUE, and either with the value in the next word.
static bool take_joined_value(struct parser *parser, const char *option, const char **value)
{
    const char *equals = strchr(option, '=');
    bool is_long = option[1] == '-';
    if (is_long && equals)
        *value = equals + 1;
    else if (!is_long && option[2])
        *value = option + 2;
    else
        return take_value(parser, option, value);
    return true;
}

static bool take_into(struct parser *parser, const char *option, word_list *list)
{
    const char *value;
    if (!take_joined_value(parser, option, &value))
        return false;
    ARRAY_PUSH(*list, value);
    return true;
}

static bool add_input(struct parser *parser, enum input_kind kind, const char *name)
{
    ARRAY_PUSH(parser->line->inputs,
               (struct input){kind, name, parser->language, parser->whole_archive});
    return true;
}

// Of the linker's -z keywords, the rest are about ELF files.
static bool parse_keyword(struct parser *parser, const char *option)
{
    const char *keyword;
    if (!take_joined_value(parser, option, &keyword))
        return false;
    parser->line->allows_duplicates |= matches(keyword, "muldefs ");
    if (!matches(keyword, "stack-size=* "))
        return true;
    const char *number = strchr(keyword, '=') + 1;
    char *end;
    unsigned long long size = strtoull(number, &end, 0);
    if (!isdigit((unsigned char)*number) || *end || size > GIB)
        return FAIL(parser->error, "-z %s: the size must be a number of bytes, up to 1 GiB",
                    keyword);
    parser->line->stack_size = (uint32_t)size;
    return true;
}

static bool parse_soname(struct parser *parser, const char *option)
{
    const char *equals = strchr(option, '=');
    if (!equals)
        return take_value(parser, option, &parser->line->soname);
    parser->line->soname = equals + 1;
    return true;
}

// The options that cc and the linker have in common, and then the linker's own.
static bool parse_linker_word(struct parser *parser, const char *word)
{
    struct command_line *line = parser->line;
    const char *value;
    if (word[0] != '-')
        return add_input(parser, INPUT_FILE, word);
    if (matches(word, "-l* "))
        return take_joined_value(parser, word, &value) && add_input(parser, INPUT_LIBRARY, value);
    if (matches(word, "-L* "))
        return take_into(parser, word, &line->library_folders);
    if (matches(word, "-u* --undefined --undefined=* "))
        return take_into(parser, word, &line->required_symbols);
    if (matches(word, "--export --export=* "))
        return take_into(parser, word, &line->exports);
    if (matches(word, "--wrap --wrap=* "))
        return take_into(parser, word, &line->wrapped_symbols);
    if (matches(word, "-z* "))
        return parse_keyword(parser, word);
    if (matches(word, "-h -*soname -*soname=* "))
        return parse_soname(parser, word);
    if (matches(word, pointless_linker_options_with_value))
        return take_value(parser, word, &value);

    if (matches(word, "-*whole-archive "))
        parser->whole_archive = !strstr(word, "no-");
    else if (matches(word, "-s -*strip-all "))
        line->strips_names = true;
    else if (matches(word, "-S -*strip-debug "))
        line->strips_debug_information = true;
    else if (matches(word, "-r -*relocatable "))
        line->product = PRODUCT_OBJECT;
    else if (matches(word, "-*allow-multiple-definition "))
        line->allows_duplicates = true;
    else if (matches(word, "-shared --shared -Bshareable -dynamiclib "))
        line->is_shared = true;
    else if (matches(word, "-*static "))
        line->prefers_archives = true;
    else if (matches(word, "--runnable "))
        line->is_runnable = true;
    else if (matches(word, "--version "))
        line->action = ACTION_LINKER_VERSION;
    else if (!matches(word, pointless_linker_options) && !matches(word, "-v "))
        return FAIL(parser->error, "the linker has no option %s", word);
    return true;
}

// Gathers a run of -Wl and -Xlinker options, since a value may come in the next one.
static bool gather_linker_words(struct parser *parser, word_list *words)
{
    while (parser->next < parser->words.count) {
        const char *word = parser->words.items[parser->next], *value;
        if (!matches(word, "-Wl,* -Xlinker "))
            break;
        parser->next++;
        if (word[1] == 'X') {
            if (!take_value(parser, word, &value) || !append_expanded(words, value, parser->error))
                return false;
            continue;
        }
        char *rest = allocate_text("%s", word + strlen("-Wl,"));
        while ((value = strsep(&rest, ",")))
            if (*value && !append_expanded(words, value, parser->error))
                return false;
    }
    return true;
}

static bool parse_linker_options(struct parser *parser)
{
    struct parser inner = {
        .line = parser->line, .whole_archive = parser->whole_archive, .error = parser->error};
    parser->next--;
    if (!gather_linker_words(parser, &inner.words))
        return false;
    while (inner.next < inner.words.count)
        if (!parse_linker_word(&inner, inner.words.items[inner.next++]))
            return false;
    parser->whole_archive = inner.whole_archive;
    return true;
}

static int level_of(const char *option)
{
    if (matches(option, "-O[0-2] "))
        return option[2] - '0';
    if (matches(option, "-O -Og "))
        return 1;
    return matches(option, "-O[sz] ") ? 2 : 3;
}

// Takes the options that clang never sees. Returns false for any other.
static bool parse_own_flag(struct command_line *line, const char *word)
{
    if (matches(word, "--help "))
        line->action = ACTION_HELP;
    else if (matches(word, "--version "))
        line->action = ACTION_VERSION;
    else if (matches(word, "-dumpmachine -print-target-triple "))
        line->action = ACTION_PRINT_TARGET;
    else if (matches(word, "--pnacl-version=clang "))
        line->shows_clang_version = true;
    else if (matches(word, "-print-search-dirs --print-search-dirs "))
        line->action = ACTION_PRINT_SEARCH_FOLDERS;
    else if (matches(word, "--print-prefix "))
        line->action = ACTION_PRINT_PREFIX;
    else if (matches(word, "--emit=bitcode "))
        line->product = PRODUCT_BITCODE;
    else if (matches(word, "--emit=text "))
        line->product = PRODUCT_TEXT;
    else if (matches(word, "--pnacl-exceptions=flag "))
        line->exceptions = EXCEPTIONS_BY_FLAG;
    else if (matches(word, "--pnacl-exceptions=sjlj "))
        line->exceptions = EXCEPTIONS_BY_SETJMP;
    else if (matches(word, "--pnacl-exceptions=none "))
        line->exceptions = EXCEPTIONS_NONE;
    else if (matches(word, "-nostdlib++ "))
        line->omits_cxx_library = true;
    else if (matches(word, "-nostartfiles "))
        line->omits_start = true;
    else if (matches(word, "-nodefaultlibs "))
        line->omits_libraries = true;
    else if (matches(word, "-nostdlib "))
        line->omits_start = line->omits_libraries = true;
    else
        return matches(word, pointless_options);
    return true;
}

static bool parse_clang_option(struct parser *parser, const char *word)
{
    struct command_line *line = parser->line;
    if (matches(word, "-m64 -target --target=* -arch "))
        return FAIL(parser->error, "%s: a pexe has one target, with 32-bit pointers", word);
    if (!check_instrumentation(word, parser->error))
        return false;
    if (matches(word, "-g -g[0-3] -ggdb* -gdwarf* -gline-tables-only -gmlt "))
        line->has_debug_option = !matches(word, "-g0 -ggdb0 ");
    if (matches(word, options_that_stop_early) && line->action == ACTION_LINK)
        line->action = ACTION_RUN_CLANG;
    if (matches(word, "-O* "))
        line->level = level_of(word);
    if (matches(word, "-fno-exceptions "))
        line->exceptions = EXCEPTIONS_NONE;
    else if (matches(word, "-fexceptions ") && line->exceptions == EXCEPTIONS_NONE)
        line->exceptions = EXCEPTIONS_BY_FLAG;
    ARRAY_PUSH(line->clang_options, word);
    if (!matches(word, clang_options_with_value))
        return true;
    const char *value;
    if (!take_value(parser, word, &value))
        return false;
    ARRAY_PUSH(line->clang_options, value);
    return true;
}

static bool parse_part_count(struct parser *parser, const char *option)
{
    char *end;
    unsigned long count = strtoul(strchr(option, '=') + 1, &end, 10);
    if (*end || count < 1 || count > MOST_PARTS)
        return FAIL(parser->error, "%s: the number must be from 1 to %d", option, MOST_PARTS);
    parser->line->part_count = (unsigned)count;
    return true;
}

static bool parse_word(struct parser *parser, const char *word)
{
    if (word[0] != '-' || !word[1]) {
        if (parser->language ? matches(parser->language, "assembler* ")
                             : matches(word, "*.[sS] *.sx *.asm "))
            return add_input(parser, INPUT_ASSEMBLY, word);
        bool is_source = parser->language || matches(word, source_files);
        return add_input(parser, is_source ? INPUT_SOURCE : INPUT_FILE, word);
    }
    if (matches(word, "-o* "))
        return take_joined_value(parser, word, &parser->line->output);
    if (matches(word, "-x* ")) {
        bool has_value = take_joined_value(parser, word, &parser->language);
        if (has_value && strcmp(parser->language, "none") == 0)
            parser->language = NULL;
        return has_value;
    }
    if (matches(word, "--pnacl-pass=* "))
        return request_optional_passes(parser->line, strchr(word, '=') + 1, parser->error);
    if (matches(word, "--pnacl-parts=* "))
        return parse_part_count(parser, word);
    if (matches(word, "-Wl,* -Xlinker "))
        return parse_linker_options(parser);
    if (matches(word,
                "-[lL]* -u -[sr] -z* -shared --shared -static -dynamiclib --export --export=* "))
        return parse_linker_word(parser, word);
    return parse_own_flag(parser->line, word) || parse_clang_option(parser, word);
}

static bool has_clang_option(const struct command_line *line, const char *patterns)
{
    ARRAY_FOR_EACH (option, line->clang_options)
        if (matches(*option, patterns))
            return true;
    return false;
}

bool parse_command_line(int count, char **arguments, struct command_line *line, struct error *error)
{
    struct parser parser = {.line = line, .error = error};
    line->level = -1;
    for (int i = 1; i < count; i++)
        if (!append_expanded(&parser.words, arguments[i], error))
            return false;
    while (parser.next < parser.words.count)
        if (!parse_word(&parser, parser.words.items[parser.next++]))
            return false;
    ARRAY_PUSH(line->library_folders, allocate_text("%s/lib", line->prefix));
    line->makes_objects = has_clang_option(line, "-c ") &&
                          !has_clang_option(line, "-S -E -M -MM -fsyntax-only -### ");
    if (line->is_shared)
        line->product = PRODUCT_OBJECT;
    if (line->action == ACTION_VERSION && line->shows_clang_version) {
        ARRAY_PUSH(line->clang_options, "--version");
        line->action = ACTION_RUN_CLANG;
    }
    if (line->action == ACTION_LINK && !line->inputs.count)
        line->action = ACTION_RUN_CLANG; // it answers -v, -dumpversion and the like, or complains
    return true;
}

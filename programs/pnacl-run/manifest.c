// Chrome read a manifest as JSON with C's two kinds of comment. Jansson, which also writes our
// report, knows no comments, so they are turned into spaces first. json-c does know them, but it
// cannot be linked beside Jansson, since both define json_object_get.
#include "programs/pnacl-run/manifest.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/url.h"
#include "programs/pnacl-run/failure.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>

#define MANIFEST_LIMIT (16 * (size_t)MIB)

// Each value takes Jansson up to a few hundred bytes, which no limit on the guest covers.
#define VALUE_LIMIT 100000

#define BYTE_ORDER_MARK "\uFEFF"
#define PARSE_FLAGS (JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL)

// With its quotes. The text starts with the first of them.
static size_t string_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return text[length] ? length + 1 : length;
}

// 0 unless the text starts with a comment. One that is never closed runs to the end.
static size_t comment_length(const char *text)
{
    if (strncmp(text, "//", 2) == 0)
        return strcspn(text, "\r\n");
    if (strncmp(text, "/*", 2) != 0)
        return 0;
    const char *end = strstr(text + 2, "*/");
    return end ? (size_t)(end + 2 - text) : strlen(text);
}

// Keeps the newlines, so that an error has the right line number. Returns how many values the text
// can hold at most: each but the first follows a bracket or a comma.
static size_t blank_comments(char *text)
{
    size_t values = 1;
    while (*text) {
        size_t comment = comment_length(text);
        if (comment > 0) {
            for (; comment > 0; comment--, text++)
                *text = *text == '\n' ? '\n' : ' ';
        } else if (*text == '"') {
            text += string_length(text);
        } else {
            if (strchr("[{,", *text))
                values++;
            text++;
        }
    }
    return values;
}

static json_t *read_manifest(const char *path, struct error *error)
{
    struct contents contents;
    if (!read_file(path, MANIFEST_LIMIT, &contents, error))
        return NULL;
    AUTO_FREE char *whole = (char *)contents.data;
    char *text = whole;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        text += strlen(BYTE_ORDER_MARK);
    if (blank_comments(text) > VALUE_LIMIT) {
        error_set(error, "the manifest has more than %d values", VALUE_LIMIT);
        return NULL;
    }
    json_error_t failure;
    json_t *manifest = json_loads(text, PARSE_FLAGS, &failure);
    if (!manifest && contents.size >= 4 && memchr(whole, 0, 4))
        error_set(error, "the manifest is not UTF-8 text; if it is UTF-16, convert it");
    else if (!manifest)
        error_set(error, "the manifest is not JSON: line %d: %s", failure.line, failure.text);
    return manifest;
}

static bool find_pexe(const json_t *manifest, char path[PATH_MAX], struct error *error)
{
    json_t *program = json_object_get(manifest, "program");
    json_t *portable = json_object_get(program, "portable");
    json_t *url_value = json_object_get(json_object_get(portable, "pnacl-translate"), "url");
    const char *url = json_string_value(url_value);
    if (!url && !portable && json_object_iter(program))
        return FAIL(error,
                    "the manifest names only nexes, which are machine code for Chrome's own "
                    "sandbox (the first is for %s); a pexe is needed",
                    json_object_iter_key(json_object_iter(program)));
    if (!url)
        return FAIL(error, "the manifest names no pexe at program.portable.pnacl-translate.url");
    if (!url_is_relative(url))
        return FAIL(error, "the manifest's pexe is not a local file; download and run %s", url);
    bool has_zero_byte = strlen(url) != json_string_length(url_value);
    if (has_zero_byte || !url_to_path(url, path, PATH_MAX))
        return FAIL(error, "the manifest's URL is not a file's name: %s", url);
    return true;
}

// The manifest's folder also stands for the root of its site.
static char *locate_pexe(const char *path, struct error *error)
{
    json_auto_t *manifest = read_manifest(path, error);
    char name[PATH_MAX];
    if (!manifest || !find_pexe(manifest, name, error))
        return NULL;
    char *pexe =
        allocate_text("%.*s%s", (int)(basename(path) - path), path, name + strspn(name, "/"));
    if (access(pexe, R_OK) == 0)
        return pexe;
    error_set_errno(error, "cannot read %s, which the manifest names", pexe);
    free(pexe);
    return NULL;
}

const char *manifest_resolve(const char *path, pnacl_error *error)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcasecmp(suffix, ".nmf") != 0)
        return path;
    struct error cause;
    const char *pexe = locate_pexe(path, &cause);
    if (!pexe)
        fail_as(PNACL_ERROR_REFUSED, &cause, error);
    return pexe;
}

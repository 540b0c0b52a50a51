#include "programs/pnacl-run/manifest.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/url.h"
#include "runtime/api.h"

#include <jansson.h>
#include <limits.h>
#include <string.h>

#define MANIFEST_LIMIT (16 * (size_t)MIB)

static json_t *read_manifest(const char *path, struct error *error)
{
    struct contents contents;
    if (!read_file(path, MANIFEST_LIMIT, &contents, error))
        return NULL;
    AUTO_FREE char *text = (char *)contents.data;
    size_t skipped = strncmp(text, "\uFEFF", strlen("\uFEFF")) == 0 ? strlen("\uFEFF") : 0;
    json_error_t failure;
    json_t *manifest = json_loads(text + skipped, JSON_DISABLE_EOF_CHECK, &failure);
    if (!manifest && contents.size >= 4 && memchr(text, 0, 4))
        error_set(error, "the manifest is not UTF-8 text; if it is UTF-16, convert it");
    else if (!manifest)
        error_set(error, "the manifest is not JSON: line %d: %s", failure.line, failure.text);
    return manifest;
}

static bool find_pexe(const json_t *manifest, char path[PATH_MAX], struct error *error)
{
    json_t *program = json_object_get(manifest, "program");
    json_t *portable = json_object_get(program, "portable");
    const char *url =
        json_string_value(json_object_get(json_object_get(portable, "pnacl-translate"), "url"));
    if (!url && !portable && json_object_iter(program))
        return FAIL(error,
                    "the manifest names only nexes, which are machine code for Chrome's own "
                    "sandbox (the first is for %s); a pexe is needed",
                    json_object_iter_key(json_object_iter(program)));
    if (!url)
        return FAIL(error, "the manifest names no pexe at program.portable.pnacl-translate.url");
    if (!url_is_relative(url))
        return FAIL(error, "the manifest's pexe is not a local file; download and run %s", url);
    return url_to_path(url, path, PATH_MAX) ||
           FAIL(error, "the manifest's URL is not a file's name: %s", url);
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
    struct failure failure = {.kind = PNACL_ERROR_REFUSED};
    const char *pexe = locate_pexe(path, &failure.error);
    if (!pexe)
        failure_export(&failure, error);
    return pexe;
}

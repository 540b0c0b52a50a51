#include "programs/pnacl-serve/files.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/url.h"
#include "programs/pnacl-serve/assets.h"
#include "programs/pnacl-serve/html.h"
#include "programs/pnacl-serve/response.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define PAGE_LIMIT (256 * (size_t)MIB)
#define XHTML_TYPE "application/xhtml+xml"
#define MODULE_PARAMETER "pnacl-module" // in a folder's URL, it asks for the plain page

static bool has_suffix(const char *name, const char *suffix)
{
    const char *dot = strrchr(name, '.');
    return dot && strcasecmp(dot, suffix) == 0;
}

bool is_module(const char *name)
{
    return has_suffix(name, ".nmf") || has_suffix(name, ".pexe") || has_suffix(name, ".bc");
}

char *url_encoded(const char *name)
{
    size_t size = 3 * strlen(name) + 2;
    char *encoded = allocate(size, 1);
    mg_url_encode(name, encoded, size);
    return encoded;
}

// CivetWeb knows the usual types, and calls any other file text.
static const char *type_of(const char *name)
{
    static const struct {
        const char *suffix, *type;
    } more[] = {{".nmf", "application/json"},  {".pexe", "application/x-pnacl"},
                {".xhtml", XHTML_TYPE},        {".mjs", "text/javascript"},
                {".wasm", "application/wasm"}, {".webp", "image/webp"}};
    for (size_t index = 0; index < COUNT_OF(more); index++)
        if (has_suffix(name, more[index].suffix))
            return more[index].type;
    return mg_get_builtin_mime_type(name);
}

static bool is_page(const char *name)
{
    return strcmp(type_of(name), "text/html") == 0 || has_suffix(name, ".xhtml");
}

// Pages

static int serve_page(struct mg_connection *connection, const struct site *site, const char *type,
                      struct bytes page)
{
    struct page_facts facts = html_examine(page);
    bool is_xhtml = strcmp(type, XHTML_TYPE) == 0;
    if (is_xhtml && !facts.has_root_tag)
        return respond(connection, type, page);
    AUTO_FREE char *tag = allocate_text("<script src=\"/.pnacl/plugin.js?%s%s\"></script>",
                                        site->id, facts.has_policy ? "-csp" : "");
    size_t size;
    AUTO_FREE uint8_t *changed = html_insert(page, &facts, tag, &size);
    return respond(connection, facts.is_bare_utf8 && !is_xhtml ? HTML_TYPE : type,
                   (struct bytes){changed, size});
}

// A script or a module that fetches a page as data gets it unchanged.
static bool is_to_be_shown(const struct mg_connection *connection)
{
    const char *destination = mg_get_header(connection, "Sec-Fetch-Dest");
    return !destination || strcmp(destination, "empty") != 0;
}

static int serve_file(struct mg_connection *connection, const struct site *site, const char *name,
                      int file, const struct stat *status)
{
    if (!is_page(name) || !is_to_be_shown(connection))
        return respond_with_file(connection, type_of(name), file, (uint64_t)status->st_size);
    struct contents page;
    struct error error;
    if (!read_all(file, PAGE_LIMIT, &page, &error))
        return respond_with_error(connection, 500, error.message);
    AUTO_FREE uint8_t *data = page.data;
    return serve_page(connection, site, type_of(name), (struct bytes){data, page.size});
}

// Returns 0, and sends nothing, if there is no such file.
static int serve_if_present(struct mg_connection *connection, const struct site *site,
                            const char *path, const char *more)
{
    AUTO_FREE char *whole = allocate_text("%s%s", path, more);
    struct stat status;
    AUTO_CLOSE int file = site_open_file(site, whole, &status);
    if (file < 0 || !S_ISREG(status.st_mode))
        return 0;
    return serve_file(connection, site, whole, file, &status);
}

static int serve_plain_page(struct mg_connection *connection, const struct site *site,
                            const char *module)
{
    AUTO_FREE char *url = url_encoded(module);
    AUTO_FREE char *page = allocate_text(
        "%s<script src=\"/.pnacl/plain.js\" data-module=\"%s\"></script>\n", plain_page, url);
    return serve_page(connection, site, "text/html", (struct bytes){(uint8_t *)page, strlen(page)});
}

// Folders

typedef ARRAY(char *) name_list;

// A folder's name gets a slash. Only what could be served is listed.
static name_list list_folder(const struct site *site, const char *path, int folder)
{
    name_list names = {0};
    struct dirent **entries = NULL;
    int count = scandirat(folder, ".", &entries, NULL, alphasort);
    for (int index = 0; index < count; index++) {
        AUTO_FREE struct dirent *entry = entries[index];
        AUTO_FREE char *whole = allocate_text("%s%s", path, entry->d_name);
        struct stat status;
        AUTO_CLOSE int file = site_open_file(site, whole, &status);
        if (file >= 0)
            ARRAY_PUSH(names,
                       allocate_text("%s%s", entry->d_name, S_ISDIR(status.st_mode) ? "/" : ""));
    }
    free(entries);
    return names;
}

// The folder's one manifest, or else its one pexe. Null if it has a page, or there is a choice.
static const char *only_module(const name_list *names)
{
    const char *manifest = NULL, *pexe = NULL;
    size_t manifests = 0, pexes = 0;
    ARRAY_FOR_EACH (name, *names) {
        if (is_page(*name))
            return NULL;
        if (has_suffix(*name, ".nmf")) {
            manifest = *name;
            manifests++;
        } else if (has_suffix(*name, ".pexe")) {
            pexe = *name;
            pexes++;
        }
    }
    if (manifests > 0)
        return manifests == 1 ? manifest : NULL;
    return pexes == 1 ? pexe : NULL;
}

static void print_entry(FILE *page, const char *name)
{
    AUTO_FREE char *bare = allocate_text("%.*s", (int)strcspn(name, "/"), name);
    AUTO_FREE char *url = url_encoded(bare);
    fprintf(page, "<li><a href=\"%s%s%s\">", is_module(name) ? "?" MODULE_PARAMETER "=" : "", url,
            name + strlen(bare));
    for (; *name; name++) {
        if (strchr("<>&", *name))
            fprintf(page, "&#%d;", *name);
        else
            fputc(*name, page);
    }
    fputs("</a>\n", page);
}

static int serve_listing(struct mg_connection *connection, const name_list *names)
{
    AUTO_FREE char *text = NULL;
    size_t size = 0;
    FILE *page = open_memstream(&text, &size);
    if (!page)
        return respond_with_error(connection, 500, "There is no memory for the list.");
    fputs("<!DOCTYPE html>\n<title>pnacl-serve</title>\n"
          "<p>This folder has no index.html. Choose a page, a module or a folder.\n<ul>\n",
          page);
    ARRAY_FOR_EACH (name, *names)
        print_entry(page, *name);
    fputs("</ul>\n", page);
    fclose(page);
    return respond(connection, HTML_TYPE, (struct bytes){(uint8_t *)text, size});
}

static int serve_folder(struct mg_connection *connection, const struct site *site, const char *path,
                        int folder)
{
    const char *query = mg_get_request_info(connection)->query_string;
    char module[NAME_MAX + 1];
    if (query && mg_get_var(query, strlen(query), MODULE_PARAMETER, module, sizeof module) > 0)
        return serve_plain_page(connection, site, module);
    if (site->file && is_module(site->file) && strcmp(path, "/") == 0)
        return serve_plain_page(connection, site, site->file);
    static const char *const indexes[] = {"index.html", "index.htm", "index.xhtml"};
    for (size_t index = 0; index < COUNT_OF(indexes); index++) {
        int status = serve_if_present(connection, site, path, indexes[index]);
        if (status)
            return status;
    }
    name_list names = list_folder(site, path, folder);
    const char *only = only_module(&names);
    int status =
        only ? serve_plain_page(connection, site, only) : serve_listing(connection, &names);
    ARRAY_FOR_EACH (name, names)
        free(*name);
    free(names.items);
    return status;
}

// The new URL is relative, so that a path which starts with two slashes cannot become a host.
static int add_slash(struct mg_connection *connection, const char *path)
{
    const char *query = mg_get_request_info(connection)->query_string;
    if (query && strpbrk(query, "\r\n"))
        query = NULL;
    AUTO_FREE char *name = url_encoded(basename(path));
    AUTO_FREE char *location =
        allocate_text("./%s/%s%s", name, query ? "?" : "", query ? query : "");
    return respond_with_redirect(connection, location);
}

int serve_from_site(struct mg_connection *connection, const struct site *site)
{
    char path[PATH_MAX];
    if (!url_to_path(mg_get_request_info(connection)->local_uri_raw, path, sizeof path))
        return respond_with_error(connection, 404, "No file can have that name.");
    struct stat status;
    AUTO_CLOSE int file = site_open_file(site, path, &status);
    if (file < 0) {
        int sent = serve_if_present(connection, site, path, ".html"); // as many hosts allow
        return sent ? sent : respond_with_error(connection, 404, "The site has no such file.");
    }
    if (S_ISREG(status.st_mode))
        return serve_file(connection, site, path, file, &status);
    if (path[strlen(path) - 1] != '/')
        return add_slash(connection, path);
    return serve_folder(connection, site, path, file);
}

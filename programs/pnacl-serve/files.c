#include "programs/pnacl-serve/files.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/url.h"
#include "programs/pnacl-serve/assets.h"
#include "programs/pnacl-serve/html.h"
#include "programs/pnacl-serve/listing.h"
#include "programs/pnacl-serve/names.h"
#include "programs/pnacl-serve/response.h"

#include <limits.h>
#include <string.h>

#define PAGE_LIMIT (256 * (size_t)MIB)
#define SNIFFED_SIZE 4096

// A name such as play.php does not say what the file is, so its first bytes must.
static const char *type_of_file(const char *name, int file)
{
    const char *type = type_of_name(name);
    if (type)
        return type;
    uint8_t start[SNIFFED_SIZE];
    ssize_t size = pread(file, start, sizeof start, 0);
    bool is_html = size > 0 && html_examine((struct bytes){start, (size_t)size}).starts_as_html;
    return is_html ? "text/html" : "text/plain";
}

bool was_given_page(const struct site *site)
{
    if (!site->file)
        return false;
    AUTO_FREE char *path = allocate_text("/%s", site->file);
    struct stat status;
    AUTO_CLOSE int file = site_find_file(site, path, &status);
    return is_page_type(type_of_file(path, file));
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
    const char *type = type_of_file(name, file);
    if (!is_page_type(type) || !is_to_be_shown(connection))
        return respond_with_file(connection, type, file, (uint64_t)status->st_size);
    struct contents page;
    struct error error;
    if (!read_all(file, PAGE_LIMIT, &page, &error))
        return respond_with_error(connection, 500, error.message);
    AUTO_FREE uint8_t *data = page.data;
    return serve_page(connection, site, type, (struct bytes){data, page.size});
}

// The file's name is the path, the query and the suffix. Returns 0, and sends nothing, if there is
// no such file.
static int serve_if_present(struct mg_connection *connection, const struct site *site,
                            const char *path, const char *query, const char *suffix)
{
    AUTO_FREE char *whole = allocate_text("%s%s%s", path, query, suffix);
    struct stat status;
    AUTO_CLOSE int file = site_find_file(site, whole, &status);
    if (file < 0 || !S_ISREG(status.st_mode))
        return 0;
    AUTO_FREE char *name = allocate_text("%s%s", path, suffix);
    return serve_file(connection, site, name, file, &status);
}

// wget keeps the query in a file's name, and can add .html. Many hosts add that to a URL too.
static int serve_by_other_name(struct mg_connection *connection, const struct site *site,
                               const char *path)
{
    const char *encoded = mg_get_request_info(connection)->query_string;
    char query[NAME_MAX + 1] = "?";
    if (!encoded || !url_to_path(encoded, query + 1, sizeof query - 1))
        query[0] = 0;
    int sent = serve_if_present(connection, site, path, query, "");
    if (!sent)
        sent = serve_if_present(connection, site, path, query, ".html");
    if (!sent)
        sent = serve_if_present(connection, site, path, "", ".html");
    return sent ? sent : respond_with_error(connection, 404, "The site has no such file.");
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

static int serve_folder(struct mg_connection *connection, const struct site *site, const char *path,
                        int folder)
{
    const char *query = mg_get_request_info(connection)->query_string;
    char module[NAME_MAX + 1];
    if (query && mg_get_var(query, strlen(query), MODULE_PARAMETER, module, sizeof module) > 0)
        return serve_plain_page(connection, site, module);
    if (strcmp(path, "/") == 0 && site->file && !was_given_page(site))
        return serve_plain_page(connection, site, site->file);
    static const char *const indexes[] = {"index.html", "index.htm", "index.xhtml"};
    for (size_t index = 0; index < COUNT_OF(indexes); index++) {
        int status = serve_if_present(connection, site, path, "", indexes[index]);
        if (status)
            return status;
    }
    listing names = listing_read(site, path, folder);
    const char *only = listing_only_module(&names);
    int status =
        only ? serve_plain_page(connection, site, only) : listing_serve(&names, connection);
    listing_free(&names);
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
    AUTO_CLOSE int file = site_find_file(site, path, &status);
    if (file < 0)
        return serve_by_other_name(connection, site, path);
    if (S_ISREG(status.st_mode))
        return serve_file(connection, site, path, file, &status);
    if (path[strlen(path) - 1] != '/')
        return add_slash(connection, path);
    return serve_folder(connection, site, path, file);
}

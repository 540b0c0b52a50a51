#include "programs/pnacl-serve/listing.h"

#include "base/file.h"
#include "programs/pnacl-serve/names.h"
#include "programs/pnacl-serve/response.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>

listing listing_read(const struct site *site, const char *path, int folder)
{
    listing names = {0};
    struct dirent **entries = NULL;
    int count = scandirat(folder, ".", &entries, NULL, alphasort);
    for (int index = 0; index < count; index++) {
        AUTO_FREE struct dirent *entry = entries[index];
        AUTO_FREE char *whole = allocate_text("%s%s", path, entry->d_name);
        struct stat status;
        AUTO_CLOSE int file = site_find_file(site, whole, &status);
        if (file >= 0)
            ARRAY_PUSH(names,
                       allocate_text("%s%s", entry->d_name, S_ISDIR(status.st_mode) ? "/" : ""));
    }
    free(entries);
    return names;
}

void listing_free(listing *names)
{
    ARRAY_FOR_EACH (name, *names)
        free(*name);
    free(names->items);
}

const char *listing_only_module(const listing *names)
{
    const char *manifest = NULL, *pexe = NULL;
    size_t manifests = 0, pexes = 0;
    ARRAY_FOR_EACH (name, *names) {
        if (is_page_type(type_of_name(*name)))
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

static bool is_module(const char *name)
{
    return has_suffix(name, ".nmf") || has_suffix(name, ".pexe") || has_suffix(name, ".bc");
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

int listing_serve(const listing *names, struct mg_connection *connection)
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

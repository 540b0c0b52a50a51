// Answers a GET or a HEAD for one of the site's files or folders.
#pragma once

#include "programs/pnacl-serve/site.h"

#include <civetweb.h>

// Returns the HTTP status.
int serve_from_site(struct mg_connection *connection, const struct site *site);

// Whether the file's name says that it is a pexe or a manifest.
bool is_module(const char *name);

// The name as one part of a URL, for free(). It has nothing that HTML treats specially.
char *url_encoded(const char *name);

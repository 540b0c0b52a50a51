// Answers a GET or a HEAD for one of the site's files or folders.
#pragma once

#include "programs/pnacl-serve/site.h"

#include <civetweb.h>

// Returns the HTTP status.
int serve_from_site(struct mg_connection *connection, const struct site *site);

// Whether the user named a page. Any other file that the user names is taken for a module.
bool was_given_page(const struct site *site);

// What is shown for a folder that has no index.html.
#pragma once

#include "base/memory.h"
#include "programs/pnacl-serve/site.h"

#include <civetweb.h>

#define MODULE_PARAMETER "pnacl-module" // in a folder's URL, it asks for the plain page

// The names of what could be served, in order. A folder's name ends with a slash.
typedef ARRAY(char *) listing;

// The path is that of the folder's URL.
listing listing_read(const struct site *site, const char *path, int folder);
void listing_free(listing *names);

// The folder's one manifest, or else its one pexe. Null if it has a page, or there is a choice.
const char *listing_only_module(const listing *names);

// Sends a page of links. Returns the HTTP status.
int listing_serve(const listing *names, struct mg_connection *connection);

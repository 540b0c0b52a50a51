// What a file's name says of it, and how the name is written in a URL.
#pragma once

#include <stdbool.h>

#define XHTML_TYPE "application/xhtml+xml"

// The suffix starts with its dot, and its case does not matter.
bool has_suffix(const char *name, const char *suffix);

// The Content-Type, or null if the name does not say.
const char *type_of_name(const char *name);

bool is_page_type(const char *type_or_null);

// The name as one part of a URL, for free(). It has nothing that HTML treats specially.
char *url_encoded(const char *name);

// Writing an HTTP response. Each function returns the status that it sent.
#pragma once

#include "base/common.h"

#include <civetweb.h>

#define HTML_TYPE "text/html; charset=utf-8"

int respond(struct mg_connection *connection, const char *type, struct bytes body);
int respond_with_error(struct mg_connection *connection, int status, const char *reason);
int respond_with_redirect(struct mg_connection *connection, const char *location);

// All of the file, or the range that the request asks for.
int respond_with_file(struct mg_connection *connection, const char *type, int file, uint64_t size);

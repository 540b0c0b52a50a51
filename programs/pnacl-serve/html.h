// The little that the server must know of HTML. It changes nothing in a page but to add one tag.
#pragma once

#include "base/common.h"

#include <stdbool.h>

struct page_facts {
    // The offset for a tag that is to come before all of the page's scripts, and to change neither
    // the page's encoding, nor its mode, nor its first elements.
    size_t script_offset;
    bool has_root_tag;   // <html> comes before that offset
    bool starts_as_html; // with <html>, <head> or the doctype
    size_t unit_size;    // 2 for UTF-16, or else 1
    bool is_big_endian;  // for UTF-16
    bool is_bare_utf8;   // it is UTF-8 and does not say so, as its first server did that for it
    bool has_policy;     // it may have a Content-Security-Policy
};

struct page_facts html_examine(struct bytes page);

// The page with the ASCII tag added in the page's own encoding, for free().
uint8_t *html_insert(struct bytes page, const struct page_facts *facts, const char *tag,
                     size_t *size);

#include "programs/pnacl-serve/html.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

#define SPACES " \t\r\n\f"

static bool has_prefix(struct bytes page, const char *prefix)
{
    return page.size >= strlen(prefix) && memcmp(page.data, prefix, strlen(prefix)) == 0;
}

// One character for each code unit, with '?' for all but ASCII. Markup is the same in every
// encoding once it is written so.
static char *ascii_outline(struct bytes page, const struct page_facts *facts)
{
    size_t count = page.size / facts->unit_size;
    char *outline = allocate(count + 1, 1);
    for (size_t index = 0; index < count; index++) {
        const uint8_t *bytes = page.data + index * facts->unit_size;
        int unit = bytes[0];
        if (facts->unit_size == 2)
            unit = facts->is_big_endian ? bytes[0] << 8 | bytes[1] : bytes[1] << 8 | bytes[0];
        outline[index] = (char)(unit > 0 && unit < 0x80 ? unit : '?');
    }
    return outline;
}

// Each of the next three returns the end of what the text starts with, or null if it starts with
// something else or never ends.

static const char *after_comment(const char *text)
{
    for (const char *dashes = strstr(text + 2, "--"); dashes; dashes = strstr(dashes + 1, "--")) {
        if (dashes[2] == '>')
            return dashes + 3;
        if (dashes >= text + 4 && strncmp(dashes, "--!>", 4) == 0)
            return dashes + 4;
    }
    return NULL;
}

// A comment, a doctype or an XML declaration.
static const char *after_declaration(const char *text)
{
    if (strncmp(text, "<!--", 4) == 0)
        return after_comment(text);
    if (strncmp(text, "<!", 2) != 0 && strncmp(text, "<?", 2) != 0)
        return NULL;
    const char *end = strchr(text, '>');
    return end ? end + 1 : NULL;
}

static const char *after_tag(const char *text, const char *start)
{
    size_t length = strlen(start);
    if (strncasecmp(text, start, length) != 0 || strspn(text + length, SPACES "/>") == 0)
        return NULL;
    for (text += length; text && *text && *text != '>';) {
        bool is_equals = *text == '=';
        text += 1 + strspn(text + 1, SPACES);
        if (is_equals && (*text == '"' || *text == '\'')) {
            const char *quote = strchr(text + 1, *text);
            text = quote ? quote + 1 : NULL;
        }
    }
    return text && *text ? text + 1 : NULL;
}

static const char *skip_declarations(const char *text)
{
    for (const char *end; (end = after_declaration(text + strspn(text, SPACES)));)
        text = end;
    return text + strspn(text, SPACES);
}

static bool is_utf8(struct bytes page)
{
    uint32_t character;
    for (size_t at = 0, length; at < page.size; at += length) {
        length = utf8_decode((const char *)page.data + at, page.size - at, &character);
        if (length == 0)
            return false;
    }
    return true;
}

// Whether a <meta> element has this text in it.
static bool has_meta_with(const char *outline, const char *text)
{
    for (const char *at = outline; (at = strchr(at, '<'));) {
        if (strncasecmp(at++, "<meta", 5) != 0)
            continue;
        for (; *at && *at != '>'; at++)
            if (strncasecmp(at, text, strlen(text)) == 0)
                return true;
    }
    return false;
}

// A tag before the doctype would put the page in quirks mode, and one before <html> or <head>
// would make the browser invent those elements.
struct page_facts html_examine(struct bytes page)
{
    struct page_facts facts = {.unit_size = 1, .is_big_endian = has_prefix(page, "\xfe\xff")};
    size_t mark_length = has_prefix(page, "\xef\xbb\xbf") ? 3 : 0;
    if (facts.is_big_endian || has_prefix(page, "\xff\xfe")) {
        facts.unit_size = 2;
        mark_length = 1;
    }
    AUTO_FREE char *outline = ascii_outline(page, &facts);
    const char *place = skip_declarations(outline + mark_length);
    const char *after_root = after_tag(place, "<html");
    if (after_root)
        place = skip_declarations(after_root);
    const char *after_head = after_tag(place, "<head");
    if (after_head)
        place = after_head;
    facts.script_offset = (size_t)(place - outline) * facts.unit_size;
    facts.has_root_tag = after_root != NULL;
    const char *doctype = strcasestr(outline, "<!doctype html");
    facts.starts_as_html = after_root || after_head || (doctype && doctype < place);
    facts.is_bare_utf8 = !has_meta_with(outline, "charset") && is_utf8(page);
    facts.has_policy = has_meta_with(outline, "content-security-policy");
    return facts;
}

uint8_t *html_insert(struct bytes page, const struct page_facts *facts, const char *tag,
                     size_t *size)
{
    size_t before = facts->script_offset, added = strlen(tag) * facts->unit_size;
    *size = page.size + added;
    uint8_t *result = allocate(*size, 1);
    memcpy(result, page.data, before);
    uint8_t *first = result + before + (facts->is_big_endian ? 1 : 0);
    for (size_t index = 0; tag[index]; index++)
        first[index * facts->unit_size] = (uint8_t)tag[index];
    memcpy(result + before + added, page.data + before, page.size - before);
    return result;
}

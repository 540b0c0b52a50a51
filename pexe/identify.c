#include "pexe/identify.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define MAGIC(text) (text), sizeof(text) - 1

static const struct {
    const char *magic;
    size_t size;
    struct pexe_identity identity;
} binary_formats[] = {
    {MAGIC("PEXE"), {PEXE_FILE_FINALIZED, "a finalized pexe"}},
    {MAGIC("BC\xc0\xde"), {PEXE_FILE_BITCODE, "LLVM bitcode that was never finalized"}},
    {MAGIC("\xde\xc0\x17\x0b"), {PEXE_FILE_BITCODE, "LLVM bitcode that was never finalized"}},
    {MAGIC("\177ELF\1\1\1\173"), {PEXE_FILE_OTHER, "a Native Client ELF executable (a nexe)"}},
    {MAGIC("\177ELF\2\1\1\173"), {PEXE_FILE_OTHER, "a Native Client ELF executable (a nexe)"}},
    {MAGIC("\177ELF"), {PEXE_FILE_OTHER, "native ELF code (such as a nexe)"}},
    {MAGIC("\0asm"), {PEXE_FILE_OTHER, "a WebAssembly module"}},
    {MAGIC("\x89PNIMG\r\n"), {PEXE_FILE_OTHER, "a translated image (for pnacl-run --image)"}},
    {MAGIC("\x1f\x8b"), {PEXE_FILE_OTHER, "compressed with gzip"}},
    {MAGIC("\3757zXZ"), {PEXE_FILE_OTHER, "compressed with xz"}},
    {MAGIC("\x28\xb5\x2f\xfd"), {PEXE_FILE_OTHER, "compressed with zstd"}},
    {MAGIC("PK\3\4"), {PEXE_FILE_OTHER, "a zip archive"}},
    {MAGIC("Cr24"), {PEXE_FILE_OTHER, "a packed Chrome extension (a zip archive)"}},
    {MAGIC("!<arch>\n"), {PEXE_FILE_OTHER, "a static library"}},
    {MAGIC("MZ"), {PEXE_FILE_OTHER, "a Windows executable"}},
    {MAGIC("\xff\xfe"), {PEXE_FILE_OTHER, "UTF-16 text"}},
    {MAGIC("\xfe\xff"), {PEXE_FILE_OTHER, "UTF-16 text"}},
};

static const struct {
    const char *opening, *description;
} text_formats[] = {
    {"version https://git-lfs", "a Git LFS pointer (fetch its content with git lfs pull)"},
    {"<", "an HTML or XML page"},
    {"{", "JSON (such as a .nmf manifest, which names the pexe)"},
    {"#!", "a script"},
};

static bool starts_as_text(struct bytes file)
{
    for (size_t i = 0; i < file.size && i < (size_t)4 * KIB; i++)
        if (file.data[i] < ' ' && !isspace(file.data[i]))
            return false;
    return true;
}

static struct pexe_identity identify_text(struct bytes file)
{
    struct bytes text = pexe_skip_byte_order_mark(file);
    while (text.size && isspace(*text.data))
        text = (struct bytes){text.data + 1, text.size - 1};
    for (size_t i = 0; i < COUNT_OF(text_formats); i++) {
        size_t size = strlen(text_formats[i].opening);
        if (text.size >= size && !memcmp(text.data, text_formats[i].opening, size))
            return (struct pexe_identity){PEXE_FILE_OTHER, text_formats[i].description};
    }
    return (struct pexe_identity){PEXE_FILE_TEXT, "text"};
}

struct bytes pexe_skip_byte_order_mark(struct bytes text)
{
    if (text.size >= 3 && !memcmp(text.data, "\xef\xbb\xbf", 3))
        return (struct bytes){text.data + 3, text.size - 3};
    return text;
}

struct pexe_identity pexe_identify(struct bytes file)
{
    if (!file.size)
        return (struct pexe_identity){PEXE_FILE_OTHER, "empty"};
    for (size_t i = 0; i < COUNT_OF(binary_formats); i++)
        if (file.size >= binary_formats[i].size &&
            !memcmp(file.data, binary_formats[i].magic, binary_formats[i].size))
            return binary_formats[i].identity;
    if (starts_as_text(file))
        return identify_text(file);
    return (struct pexe_identity){PEXE_FILE_OTHER, "binary data of no known format"};
}

#include "runtime/module/code.h"

#include "protocol/cpu.h"
#include "runtime/api.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct image_header code_header_of(struct bytes code)
{
    struct image_header header = {0};
    if (code.size >= sizeof header)
        memcpy(&header, code.data, sizeof header);
    return header;
}

struct function_name code_function_name(const struct image *image, uint32_t routine)
{
    struct function_name name;
    const char *text = image_function_name(image, routine);
    if (text[0])
        text_copy_printable(name.text, sizeof name.text, text,
                            image->bytes.size -
                                (size_t)((const uint8_t *)text - image->bytes.data));
    else
        snprintf(name.text, sizeof name.text, "%s %" PRIu32,
                 routine < image->header.function_count ? "function" : "glue", routine);
    return name;
}

bool code_is_whole(struct bytes code)
{
    uint32_t size = code_header_of(code).size;
    return size >= sizeof(struct image_header) && size <= code.size &&
           code.size <= IMAGE_SIZE_LIMIT;
}

bool code_runs_here(struct bytes code, struct error *reason)
{
    struct image_header header = code_header_of(code);
    if (header.code_version != IMAGE_CODE_VERSION)
        return FAIL(reason, "the image has code version %" PRIu32 ", and this runtime needs %u",
                    header.code_version, IMAGE_CODE_VERSION);
    if (header.target != cpu_host_target())
        return FAIL(reason, "the image is for %s, and this machine is %s",
                    cpu_target_name(header.target), cpu_target_name(cpu_host_target()));
    uint64_t missing = header.cpu_features & ~cpu_host_features();
    if (!missing)
        return true;
    const char *feature = cpu_feature_name(header.target, (unsigned)__builtin_ctzll(missing));
    return FAIL(reason, "the image needs a processor feature that this machine lacks (%s)",
                feature ? feature : "one that this release does not know");
}

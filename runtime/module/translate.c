// pnacl_translate: a product for the caller to keep, for any target.
#include "protocol/cpu.h"
#include "runtime/module/debug_tail.h"
#include "runtime/module/image_file.h"
#include "runtime/module/loader_process.h"
#include "runtime/processors.h"

#include <stdio.h>

static bool make_request(const pnacl_translate_options *options, struct loader_request *request,
                         struct failure *failure)
{
    static const enum loader_product products[] = {
        [PNACL_PRODUCT_IMAGE] = LOADER_IMAGE,
        [PNACL_PRODUCT_ASSEMBLY] = LOADER_ASSEMBLY,
        [PNACL_PRODUCT_LLVM_IR] = LOADER_LOWERED_IR,
        [PNACL_PRODUCT_BASELINE_IMAGE] = LOADER_IMAGE,
    };
    if ((unsigned)options->product >= COUNT_OF(products))
        return MISUSE(failure, "there is no product %u", options->product);
    enum image_target target = cpu_host_target();
    if (options->target && !cpu_find_target(options->target, &target))
        return MISUSE(failure, "there is no target '%s': choose x86-64, x86-32, aarch64 or armv7",
                      options->target);
    if (options->product == PNACL_PRODUCT_BASELINE_IMAGE && !image_target_has_jit(target))
        return MISUSE(failure, "there is no baseline compiler for %s", cpu_target_name(target));
    *request = (struct loader_request){
        .product = products[options->product],
        .target = target,
        .threads = options->threads ? options->threads : processors_available(),
        .diagnostics = (options->show_passes ? LOADER_SHOW_PASSES : 0U) |
                       (options->time_passes ? LOADER_TIME_PASSES : 0U),
    };
    if (options->cpu && (size_t)snprintf(request->cpu, sizeof request->cpu, "%s", options->cpu) >=
                            sizeof request->cpu)
        return MISUSE(failure, "there is no processor '%s'", options->cpu);
    return true;
}

// An image is translated from the pexe that it carries.
static bool find_input(struct bytes bytes, struct bytes *input, struct failure *failure)
{
    struct image_file file = {.input = bytes};
    struct error reason;
    if (image_file_has_magic(bytes) &&
        image_file_decode(bytes, &file, &reason) == IMAGE_FILE_INVALID)
        return REFUSE(failure, "%s", reason.message);
    *input = file.input;
    return true;
}

// Bitcode must be finalized for the baseline compiler.
static bool run_loaders(pnacl_product kind, const char *helpers, struct bytes input,
                        const struct loader_request *request, const pnacl_module_options *options,
                        struct contents *product, struct failure *failure)
{
    if (kind != PNACL_PRODUCT_BASELINE_IMAGE)
        return loader_translate(LOADER_LLVM, helpers, input, request, options, product, failure);
    struct contents pexe = {0};
    if (loader_input_is_bitcode(input)) {
        struct loader_request finalizing = {.product = LOADER_PEXE, .target = request->target};
        if (!loader_translate(LOADER_LLVM, helpers, input, &finalizing, options, &pexe, failure))
            return false;
        input = (struct bytes){pexe.data, pexe.size};
    }
    bool is_done =
        loader_translate(LOADER_BASELINE, helpers, input, request, options, product, failure);
    free(pexe.data);
    return is_done;
}

static bool translate(struct bytes bytes, const pnacl_translate_options *given,
                      struct contents *product, struct failure *failure)
{
    pnacl_translate_options options;
    pnacl_module_options common;
    struct loader_request request;
    struct bytes input, tail = tail_cut_off(&bytes);
    char helpers[PATH_MAX];
    if (!options_import(&options, sizeof options, given, failure) ||
        !options_import(&common, sizeof common, options.module, failure) ||
        !make_request(&options, &request, failure) ||
        !loader_choose_level(common.level, &request.level, failure) ||
        !find_helpers(common.helper_folder, helpers, &failure->error) ||
        !find_input(bytes, &input, failure) ||
        !run_loaders(options.product, helpers, input, &request, &common, product, failure))
        return false;
    if (request.product != LOADER_IMAGE)
        return true;
    AUTO_FREE uint8_t *code = product->data;
    struct image_file file = {input, request.level, {code, product->size}, tail};
    return image_file_encode(&file, product, &failure->error);
}

void *pnacl_translate(const void *bytes, size_t size, const pnacl_translate_options *options,
                      size_t *product_size, pnacl_error *error)
{
    struct failure failure = {0};
    struct contents product;
    if (!translate((struct bytes){size ? bytes : "", size}, options, &product, &failure)) {
        failure_export(&failure, error);
        return NULL;
    }
    *product_size = product.size;
    return product.data;
}

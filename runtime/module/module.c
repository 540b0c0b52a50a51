#include "runtime/module/module.h"

#include "runtime/clock.h"
#include "runtime/memory_file.h"
#include "runtime/module/cache.h"
#include "runtime/module/code.h"
#include "runtime/module/jit.h"
#include "runtime/module/loader_process.h"
#include "runtime/processors.h"

#include "protocol/cpu.h"

static bool adopt_code(pnacl_module *module, struct bytes code, struct failure *failure)
{
    module->code = memory_file_from("pnacl-code", code);
    return module->code >= 0 || FAIL_ERRNO(&failure->error, "cannot hold the code");
}

static bool translate(pnacl_module *module, struct image_file *file,
                      const pnacl_module_options *options, struct contents *code,
                      struct failure *failure)
{
    struct loader_request request = {.product = LOADER_IMAGE,
                                     .target = cpu_host_target(),
                                     .level = file->level,
                                     .threads = module->processors};
    double start = seconds_now();
    if (!loader_translate(module->helpers, file->input, &request, options, code, failure))
        return false;
    module->translation_seconds = seconds_now() - start;
    file->code = (struct bytes){code->data, code->size};
    return true;
}

// The file has its input and its level.
static bool fetch_or_translate(pnacl_module *module, struct image_file *file,
                               const pnacl_module_options *options, struct failure *failure)
{
    struct cache_entry entry;
    struct contents stored, translated = {0};
    cache_locate(&entry, options, false, file);
    module->was_cached = cache_fetch(&entry, file, &stored);
    bool loaded = (module->was_cached || translate(module, file, options, &translated, failure)) &&
                  adopt_code(module, file->code, failure);
    if (loaded && !module->was_cached)
        cache_store(&entry, file);
    free(stored.data);
    free(translated.data);
    return loaded;
}

// Complete code from the cache is better than any that the JIT has left there.
static bool fetch_or_start_jit(pnacl_module *module, struct image_file *file,
                               const pnacl_module_options *options, struct failure *failure)
{
    struct cache_entry entry;
    struct contents stored = {0};
    if (options->mode == PNACL_MODE_AUTOMATIC && !options->tier) {
        cache_locate(&entry, options, false, file);
        module->was_cached = cache_fetch(&entry, file, &stored);
    }
    bool loaded = module->was_cached
                      ? adopt_code(module, file->code, failure)
                      : jit_start(module, file->input, file->level, options, failure);
    free(stored.data);
    return loaded;
}

static bool load_image(pnacl_module *module, struct bytes bytes,
                       const pnacl_module_options *options, struct failure *failure)
{
    struct image_file file;
    struct error reason;
    enum image_file_state state = image_file_decode(bytes, &file, &reason);
    if (state == IMAGE_FILE_USABLE && code_header_of(file.code).progress.size > 0) {
        state = IMAGE_FILE_FOREIGN;
        error_set(&reason, "the image is the JIT's, and incomplete");
    }
    if (state == IMAGE_FILE_USABLE)
        return adopt_code(module, file.code, failure);
    if (state == IMAGE_FILE_INVALID)
        return REFUSE(failure, "%s", reason.message);
    if (!loader_is_installed(module->helpers))
        return REFUSE(failure, "%s; no translator is installed to translate it again",
                      reason.message);
    return fetch_or_translate(module, &file, options, failure);
}

static bool load(pnacl_module *module, struct bytes bytes, const pnacl_module_options *options,
                 struct failure *failure)
{
    struct image_file file = {.input = bytes};
    if ((unsigned)options->mode > PNACL_MODE_AUTOMATIC)
        return MISUSE(failure, "there is no mode %u", options->mode);
    if ((unsigned)options->tier > PNACL_TIER_OPTIMISED)
        return MISUSE(failure, "there is no tier %u", options->tier);
    if (!loader_choose_level(options->level, &file.level, failure) ||
        !find_helpers(options->helper_folder, module->helpers, &failure->error))
        return false;
    module->processors = processors_available();
    module->writes_perf_maps = options->perf_map;
    if (options->is_image)
        return load_image(module, bytes, options, failure);
    if (image_file_has_magic(bytes))
        return REFUSE(failure, "is a translated image, not a pexe; if you trust its origin, "
                               "run it with --image");
    if (options->mode >= PNACL_MODE_JIT && jit_is_available())
        return fetch_or_start_jit(module, &file, options, failure);
    return fetch_or_translate(module, &file, options, failure);
}

static pnacl_module *create(struct bytes bytes, const pnacl_module_options *options,
                            struct failure *failure)
{
    pnacl_module *module = malloc(sizeof *module);
    if (!module) {
        error_set_errno(&failure->error, "cannot make a module");
        return NULL;
    }
    *module = (pnacl_module){.references = 1, .code = -1, .jit_requests = -1};
    if (load(module, bytes, options, failure))
        return module;
    pnacl_module_free(module);
    return NULL;
}

pnacl_module *pnacl_module_load(const void *bytes, size_t size, const pnacl_module_options *given,
                                pnacl_error *error)
{
    struct failure failure = {0};
    pnacl_module_options options;
    pnacl_module *module = NULL;
    if (options_import(&options, sizeof options, given, &failure))
        module = create((struct bytes){size ? bytes : "", size}, &options, &failure);
    if (!module)
        failure_export(&failure, error);
    return module;
}

pnacl_module *pnacl_module_load_file(const char *path, const pnacl_module_options *given,
                                     pnacl_error *error)
{
    struct failure failure = {.kind = PNACL_ERROR_REFUSED};
    pnacl_module_options options;
    struct contents file;
    if (!options_import(&options, sizeof options, given, &failure) ||
        !read_file(path, options.is_image ? IMAGE_FILE_LIMIT : LOADER_INPUT_LIMIT, &file,
                   &failure.error)) {
        failure_export(&failure, error);
        return NULL;
    }
    pnacl_module *module = pnacl_module_load(file.data, file.size, given, error);
    free(file.data);
    return module;
}

pnacl_module *module_retain(pnacl_module *module)
{
    atomic_fetch_add(&module->references, 1);
    return module;
}

void pnacl_module_free(pnacl_module *module)
{
    if (!module || atomic_fetch_sub(&module->references, 1) > 1)
        return;
    jit_stop(module->jit);
    close_descriptor(&module->jit_requests);
    close_descriptor(&module->code);
    free(module);
}

bool pnacl_module_was_cached(const pnacl_module *module)
{
    return module->was_cached;
}

double pnacl_module_translation_seconds(const pnacl_module *module)
{
    return module->translation_seconds + (double)module->compile_microseconds / 1e6;
}

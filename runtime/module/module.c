// Loading a module is choosing where its code comes from: an image file, the cache, a complete
// translation by one of the loaders, or the JIT. Each ends with a sealed file for sandboxes to map.
#include "runtime/module/module.h"

#include "runtime/clock.h"
#include "runtime/memory_file.h"
#include "runtime/module/cache.h"
#include "runtime/module/code.h"
#include "runtime/module/jit.h"
#include "runtime/module/loader_process.h"
#include "runtime/processors.h"

#include "protocol/cpu.h"

// What a module is to be made from.
struct source {
    struct bytes input;
    uint32_t level;
    const pnacl_module_options *options;
};

static bool adopt_code(pnacl_module *module, struct bytes code, struct failure *failure)
{
    module->code = memory_file_from("pnacl-code", code);
    if (module->code < 0)
        return FAIL_ERRNO(&failure->error, "cannot hold the code");
    return true;
}

// The product points into `storage`, which the caller frees either way.
static bool fetch(enum cache_kind kind, struct source source, struct bytes *product,
                  struct contents *storage)
{
    struct cache_entry entry;
    cache_locate(&entry, source.options, kind, source.input, source.level);
    return cache_fetch(&entry, product, storage);
}

// Has a loader make what belongs in an entry of the cache, and stores it there.
static bool make(pnacl_module *module, enum cache_kind kind, struct source source,
                 struct contents *product, struct failure *failure)
{
    struct loader_request request = {.product = kind == CACHE_PEXE ? LOADER_PEXE : LOADER_IMAGE,
                                     .target = cpu_host_target(),
                                     .level = source.level,
                                     .threads = module->processors};
    enum loader_kind loader = kind == CACHE_COMPLETE_BASELINE ? LOADER_BASELINE : LOADER_LLVM;
    double start = seconds_now();
    if (!loader_translate(loader, module->helpers, source.input, &request, source.options, product,
                          failure))
        return false;
    module->translation_seconds += seconds_now() - start;
    struct cache_entry entry;
    cache_locate(&entry, source.options, kind, source.input, source.level);
    AUTO_CLOSE int folder = cache_lock(&entry);
    cache_store(&entry, folder, (struct bytes){product->data, product->size});
    return true;
}

// Fails only if the cache has the code, and the module cannot take it.
static bool try_cache(pnacl_module *module, enum cache_kind kind, struct source source,
                      struct failure *failure)
{
    struct contents storage;
    struct bytes code;
    module->was_cached = fetch(kind, source, &code, &storage);
    bool is_well = !module->was_cached || adopt_code(module, code, failure);
    free(storage.data);
    return is_well;
}

static bool fetch_or_translate(pnacl_module *module, enum cache_kind kind, struct source source,
                               struct failure *failure)
{
    if (!try_cache(module, kind, source, failure))
        return false;
    if (module->was_cached)
        return true;
    struct contents code = {0};
    bool is_loaded = make(module, kind, source, &code, failure) &&
                     adopt_code(module, (struct bytes){code.data, code.size}, failure);
    free(code.data);
    return is_loaded;
}

// With no LLVM, the baseline compiler translates all of a pexe.
static bool load_complete(pnacl_module *module, struct source source, struct failure *failure)
{
    if (loader_is_installed(LOADER_LLVM, module->helpers) ||
        !image_target_has_jit(cpu_host_target()) || loader_input_is_bitcode(source.input))
        return fetch_or_translate(module, CACHE_COMPLETE, source, failure);
    if (!try_cache(module, CACHE_COMPLETE, source, failure))
        return false;
    if (module->was_cached)
        return true;
    return fetch_or_translate(module, CACHE_COMPLETE_BASELINE, source, failure);
}

// Bitcode is finalized once, and from then on the JIT sees a pexe like any other.
static bool start_jit(pnacl_module *module, struct source source, struct failure *failure)
{
    if (!loader_input_is_bitcode(source.input))
        return jit_start(module, source.input, source.level, source.options, failure);
    struct contents storage, finalized = {0};
    struct bytes pexe;
    bool has_pexe = fetch(CACHE_PEXE, source, &pexe, &storage);
    if (!has_pexe) {
        has_pexe = make(module, CACHE_PEXE, source, &finalized, failure);
        pexe = (struct bytes){finalized.data, finalized.size};
    }
    bool is_started = has_pexe && jit_start(module, pexe, source.level, source.options, failure);
    free(storage.data);
    free(finalized.data);
    return is_started;
}

// Complete code from the cache is better than any that the JIT has left there.
static bool load_input(pnacl_module *module, struct source source, struct failure *failure)
{
    const pnacl_module_options *options = source.options;
    if (options->mode < PNACL_MODE_JIT || !image_target_has_jit(cpu_host_target()))
        return load_complete(module, source, failure);
    if (options->mode == PNACL_MODE_AUTOMATIC && options->tier == PNACL_TIER_ANY &&
        !try_cache(module, CACHE_COMPLETE, source, failure))
        return false;
    if (module->was_cached)
        return true;
    return start_jit(module, source, failure);
}

static bool can_translate(const pnacl_module *module, struct bytes input)
{
    if (loader_is_installed(LOADER_LLVM, module->helpers))
        return true;
    return image_target_has_jit(cpu_host_target()) && !loader_input_is_bitcode(input) &&
           loader_is_installed(LOADER_BASELINE, module->helpers);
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
    if (!can_translate(module, file.input))
        return REFUSE(failure, "%s; no translator is installed to translate it again",
                      reason.message);
    return load_complete(module, (struct source){file.input, file.level, options}, failure);
}

static bool load(pnacl_module *module, struct bytes bytes, const pnacl_module_options *options,
                 struct failure *failure)
{
    struct source source = {.input = bytes, .options = options};
    if ((unsigned)options->mode > PNACL_MODE_AUTOMATIC)
        return MISUSE(failure, "there is no mode %u", options->mode);
    if ((unsigned)options->tier > PNACL_TIER_OPTIMISED)
        return MISUSE(failure, "there is no tier %u", options->tier);
    if (!loader_choose_level(options->level, &source.level, failure) ||
        !find_helpers(options->helper_folder, module->helpers, &failure->error))
        return false;
    module->processors = processors_available();
    module->writes_perf_maps = options->perf_map;
    if (options->is_image)
        return load_image(module, bytes, options, failure);
    if (image_file_has_magic(bytes))
        return REFUSE(failure, "is a translated image, not a pexe; if you trust its origin, "
                               "run it with --image");
    return load_input(module, source, failure);
}

static pnacl_module *create(struct bytes bytes, const pnacl_module_options *options,
                            struct failure *failure)
{
    pnacl_module *module = malloc(sizeof *module);
    if (!module) {
        error_set_errno(&failure->error, "cannot make a module");
        return NULL;
    }
    *module = (pnacl_module){
        .references = 1, .latest_end = INFINITY, .code = -1, .jit_requests = -1, .tail.file = -1};
    tail_store_copy(&module->tail, tail_cut_off(&bytes));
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
    struct stored_tail tail = {.file = -1};
    if (!options_import(&options, sizeof options, given, &failure) ||
        !tail_read_file_without(path, options.is_image ? IMAGE_FILE_LIMIT : LOADER_INPUT_LIMIT,
                                &file, &tail, &failure.error)) {
        failure_export(&failure, error);
        return NULL;
    }
    pnacl_module *module = pnacl_module_load(file.data, file.size, given, error);
    free(file.data);
    if (module && module->tail.file < 0)
        module->tail = tail;
    else
        close_descriptor(&tail.file);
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
    close_descriptor(&module->tail.file);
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

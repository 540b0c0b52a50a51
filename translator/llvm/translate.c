#include "translator/llvm/translate.h"

#include "translator/llvm/link/linker.h"
#include "translator/llvm/plan.h"
#include "translator/llvm/threads.h"

#include <stdatomic.h>

struct job {
    struct unit unit;
    uint32_t size;
    struct contents output;
};

struct translation {
    const struct program *program;
    struct translation_options options;
    ARRAY(struct job) jobs;
    ARRAY(struct job *) queue;
    uint32_t total_size;
    atomic_uint jobs_taken, size_done;
    atomic_bool has_failed;
    struct error *error;
};

static int larger_first(const void *left, const void *right)
{
    uint32_t a = (*(struct job *const *)left)->size, b = (*(struct job *const *)right)->size;
    return (a < b) - (a > b);
}

// With the large units first, the threads finish together.
static void plan_jobs(struct translation *translation)
{
    const struct translation_options *options = &translation->options;
    unit_list units =
        plan_units(translation->program, options->level, options->output != COMPILE_OBJECT);
    ARRAY_FOR_EACH (unit, units)
        ARRAY_PUSH(translation->jobs,
                   (struct job){.unit = *unit, .size = plan_size(translation->program, unit)});
    free(units.items);
    ARRAY_FOR_EACH (job, translation->jobs) {
        ARRAY_PUSH(translation->queue, job);
        translation->total_size += job->size;
    }
    if (translation->queue.items)
        qsort((void *)translation->queue.items, translation->queue.count, sizeof(struct job *),
              larger_first);
}

static void *work(void *data)
{
    struct translation *translation = data;
    struct compiler compiler = {.program = translation->program,
                                .machine = translation->options.machine,
                                .shows_passes = translation->options.shows_passes};
    for (size_t next; !translation->has_failed &&
                      (next = translation->jobs_taken++) < translation->queue.count;) {
        struct job *job = translation->queue.items[next];
        struct error error;
        if (compile_unit(&compiler, &job->unit, translation->options.output, &job->output, &error))
            translation->options.report_progress(translation->size_done += job->size,
                                                 translation->total_size);
        else if (!atomic_exchange(&translation->has_failed, true))
            *translation->error = error;
    }
    compiler_free(&compiler);
    return NULL;
}

// A thread that cannot be started only costs time.
static bool compile_jobs(struct translation *translation)
{
    ARRAY(pthread_t) helpers = {0};
    pthread_t helper;
    while (helpers.count + 1 < translation->options.threads &&
           helpers.count + 1 < translation->jobs.count &&
           start_compiler_thread(&helper, work, translation))
        ARRAY_PUSH(helpers, helper);
    work(translation);
    ARRAY_FOR_EACH (thread, helpers)
        pthread_join(*thread, NULL);
    free(helpers.items);
    return !translation->has_failed;
}

static bool write_output(int output, const void *data, size_t size, struct error *error)
{
    return write_all(output, data, size) || FAIL_ERRNO(error, "cannot write the translation");
}

static bool write_text(const struct translation *translation, int output)
{
    ARRAY_FOR_EACH (job, translation->jobs)
        if (!write_output(output, job->output.data, job->output.size, translation->error))
            return false;
    return true;
}

static uint32_t locate_code(const struct image *image, uint32_t routine)
{
    return image_routines(image)[routine].code;
}

static bool link_jobs(const struct translation *translation, struct linker *linker)
{
    ARRAY_FOR_EACH (job, translation->jobs)
        if (!linker_add(linker, job->output, translation->error))
            return false;
    return linker_bind_calls(linker, locate_code, translation->error);
}

static bool write_image(const struct translation *translation, int output)
{
    struct error *error = translation->error;
    struct image image;
    struct linker linker = {0};
    bool is_written =
        image_begin(&image, translation->program, translation->options.machine, false, error) &&
        linker_open(&linker, &image, error) && link_jobs(translation, &linker) &&
        write_output(output, image.bytes, image.header->size, error);
    linker_close(&linker);
    image_free(&image);
    return is_written;
}

bool translate_program(const struct program *program, struct translation_options options,
                       int output, struct error *error)
{
    struct translation translation = {.program = program, .options = options, .error = error};
    plan_jobs(&translation);
    bool is_done = compile_jobs(&translation) &&
                   (options.output == COMPILE_OBJECT ? write_image(&translation, output)
                                                     : write_text(&translation, output));
    ARRAY_FOR_EACH (job, translation.jobs)
        free(job->output.data);
    free(translation.jobs.items);
    free((void *)translation.queue.items);
    return is_done;
}

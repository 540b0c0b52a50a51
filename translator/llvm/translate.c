// The program is divided into units, each a job. Threads take jobs from one queue, and compile and
// link each by itself. The image then gets the units in the program's order, so it does not depend
// on which thread was quicker.
#include "translator/llvm/translate.h"

#include "pexe/llvm/threads.h"
#include "translator/llvm/link/linker.h"
#include "translator/llvm/plan.h"
#include "translator/program_image.h"

#include <stdatomic.h>

struct job {
    struct unit unit;
    uint32_t size;
    struct contents output; // a unit of the image, or text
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

static bool take_jobs(struct translation *translation, struct compiler *compiler,
                      struct linker *linker, struct error *error)
{
    const struct translation_options *options = &translation->options;
    while (!translation->has_failed) {
        size_t next = translation->jobs_taken++;
        if (next >= translation->queue.count)
            break;
        struct job *job = translation->queue.items[next];
        if (!compile_unit(compiler, &job->unit, options->output, &job->output, error))
            return false;
        if (options->output == COMPILE_OBJECT &&
            !linker_make_unit(linker, &job->output, IMAGE_OPTIMISED, 0, error))
            return false;
        options->report_progress(translation->size_done += job->size, translation->total_size);
    }
    return true;
}

static void *work(void *data)
{
    struct translation *translation = data;
    struct compiler compiler = {.program = translation->program,
                                .machine = translation->options.machine,
                                .shows_passes = translation->options.shows_passes};
    struct linker linker;
    struct error error;
    bool is_done = linker_open(&linker, compiler.program, compiler.machine, &error) &&
                   take_jobs(translation, &compiler, &linker, &error);
    if (!is_done && !atomic_exchange(&translation->has_failed, true))
        *translation->error = error;
    linker_close(&linker);
    compiler_free(&compiler);
    return NULL;
}

// A thread that cannot be started only costs time.
static bool compile_jobs(struct translation *translation)
{
    ARRAY(pthread_t) helpers = {0};
    pthread_t helper;
    for (size_t count = 1; count < translation->options.threads && count < translation->jobs.count;
         count++)
        if (start_compiler_thread(&helper, work, translation))
            ARRAY_PUSH(helpers, helper);
    work(translation);
    ARRAY_FOR_EACH (thread, helpers)
        pthread_join(*thread, NULL);
    free(helpers.items);
    return !translation->has_failed;
}

static bool write_output(int output, const void *data, size_t size, struct error *error)
{
    if (!write_all(output, data, size))
        return FAIL_ERRNO(error, "cannot write the translation");
    return true;
}

static bool write_text(const struct translation *translation, int output)
{
    ARRAY_FOR_EACH (job, translation->jobs)
        if (!write_output(output, job->output.data, job->output.size, translation->error))
            return false;
    return true;
}

static bool write_image(const struct translation *translation, int output)
{
    size_t count = translation->jobs.count;
    AUTO_FREE struct contents *units = allocate(count, sizeof *units);
    for (size_t i = 0; i < count; i++)
        units[i] = translation->jobs.items[i].output;
    struct contents image;
    if (!program_link_image(translation->program, units, count, &image, translation->error))
        return false;
    bool is_written = write_output(output, image.data, image.size, translation->error);
    free(image.data);
    return is_written;
}

bool translate_program(const struct program *program, struct translation_options options,
                       int output, struct error *error)
{
    struct translation translation = {.program = program, .options = options, .error = error};
    plan_jobs(&translation);
    bool is_done = compile_jobs(&translation);
    if (is_done && options.output == COMPILE_OBJECT)
        is_done = write_image(&translation, output);
    else if (is_done)
        is_done = write_text(&translation, output);
    ARRAY_FOR_EACH (job, translation.jobs)
        free(job->output.data);
    free(translation.jobs.items);
    free((void *)translation.queue.items);
    return is_done;
}

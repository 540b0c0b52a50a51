#include "programs/pnacl-serve/run.h"

#include "base/memory.h"
#include "programs/pnacl-serve/commands.h"
#include "protocol/page.h"

#include <stdio.h>
#include <string.h>

#define SECONDS_TO_END 5 // once its output has ended

// A message from the library may have been cut in the middle of a character.
static json_t *json_text(const char *text)
{
    json_t *string = NULL;
    for (size_t size = strlen(text) + 1; !string && size > 0; size--)
        string = json_stringn(text, size - 1);
    return string;
}

static json_t *json_texts(const char *const *texts)
{
    json_t *array = json_array();
    for (; texts && *texts; texts++)
        json_array_append_new(array, json_text(*texts));
    return array;
}

static void report_end(struct outbox *outbox, const pnacl_outcome *outcome)
{
    bool has_exited = outcome->ending == PNACL_EXITED;
    if (!has_exited && outcome->ending != PNACL_KILLED)
        fprintf(stderr, "pnacl-serve: %s\n", outcome->message);
    outbox_post_json(outbox, json_pack("{ss so si so so}", "kind", "end", "reason",
                                       json_text(outcome->message), "status",
                                       has_exited ? outcome->exit_status : -1, "backtrace",
                                       json_texts(outcome->backtrace), "missing",
                                       json_texts(outcome->missing_interfaces)));
}

static size_t pass_on_printed(void *context, void *bytes, size_t size)
{
    struct parcel *parcel = parcel_new(1 + size);
    if (parcel) {
        parcel->data[0] = PARCEL_PRINTED;
        memcpy(parcel->data + 1, bytes, size);
    }
    outbox_post(context, parcel);
    return size;
}

// The module is not given the site: it asks the page for each URL.
static pnacl_instance *start_instance(struct run *run, pnacl_module *module, pnacl_error *error)
{
    const struct site *site = &run->terms->site;
    bool is_full = site_storage_size(site) > run->terms->storage_limit;
    if (is_full)
        fprintf(stderr, "pnacl-serve: %s is past --max-storage, so it is read-only\n",
                site->storage);
    AUTO_FREE char *persistent = allocate_text("%s" PAGE_PERSISTENT_FOLDER, site->storage);
    AUTO_FREE char *temporary = allocate_text("%s" PAGE_TEMPORARY_FOLDER, site->storage);
    const pnacl_folder folders[] = {{persistent, PAGE_PERSISTENT_FOLDER, is_full},
                                    {temporary, PAGE_TEMPORARY_FOLDER, is_full}};
    AUTO_FREE const char **attributes = attributes_from_command(run->start);
    pnacl_view view = view_from_json(json_object_get(run->start, "view"));
    pnacl_player player = presenter_as_player(&run->presenter);
    player.view = &view;

    pnacl_instance_options options = run->terms->limits;
    options.size = sizeof options;
    options.folders = folders;
    options.folder_count = COUNT_OF(folders);
    options.working_folder = "/";
    options.attributes = attributes;
    options.player = &player;
    options.no_calls = true;
    options.extras = PNACL_PAGE | PNACL_PRIVATE_TMP;
    options.streams[STDIN_FILENO] = options.streams[STDOUT_FILENO] =
        (pnacl_stream){.kind = PNACL_STREAM_DESCRIPTOR, .descriptor = run->conversation.modules};
    options.streams[STDERR_FILENO] = (pnacl_stream){
        .kind = PNACL_STREAM_CALLBACK, .callback = pass_on_printed, .context = run->outbox};
    return pnacl_instance_start(module, &options, error);
}

static bool launch(struct run *run, pnacl_error *error)
{
    pnacl_module_options options = {.size = sizeof options, .mode = PNACL_MODE_AUTOMATIC};
    pnacl_module *module = pnacl_module_load(run->pexe.data, run->pexe.size, &options, error);
    free(run->pexe.data);
    if (!module)
        return false;
    pthread_mutex_lock(&run->lock);
    run->instance = start_instance(run, module, error);
    if (run->instance && run->is_stopped)
        pnacl_instance_kill(run->instance);
    pthread_mutex_unlock(&run->lock);
    pnacl_module_free(module);
    return run->instance != NULL;
}

static void *live(void *argument)
{
    struct run *run = argument;
    pnacl_error error;
    if (!launch(run, &error)) {
        conversation_end(&run->conversation);
        report_end(run->outbox,
                   &(pnacl_outcome){.ending = PNACL_REFUSED, .message = error.message});
        return NULL;
    }
    conversation_relay(&run->conversation, run->outbox);
    conversation_end(&run->conversation);
    if (!pnacl_instance_wait(run->instance, SECONDS_TO_END)) // then it broke the protocol
        pnacl_instance_kill(run->instance);
    report_end(run->outbox, pnacl_instance_wait(run->instance, PNACL_FOREVER));
    return NULL;
}

struct run *run_start(const struct terms *terms, struct outbox *outbox, json_t *start,
                      struct contents pexe)
{
    struct run *run = allocate(1, sizeof *run);
    *run = (struct run){.terms = terms,
                        .outbox = outbox,
                        .start = json_incref(start),
                        .pexe = pexe,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
    if (conversation_open(&run->conversation)) {
        if (presenter_open(&run->presenter, outbox)) {
            if (pthread_create(&run->thread, NULL, live, run) == 0)
                return run;
            presenter_close(&run->presenter);
        }
        conversation_free(&run->conversation);
    }
    json_decref(start);
    free(pexe.data);
    free(run);
    return NULL;
}

// An event that the module has no room for is dropped, as is one before it has started.
void run_obey(struct run *run, const json_t *command)
{
    pnacl_event event;
    if (command_is(command, "drawn")) {
        presenter_picture_drawn(&run->presenter);
    } else if (command_is(command, "redraw")) {
        presenter_redraw(&run->presenter);
    } else if (event_from_command(command, &event)) {
        if (event.kind == PNACL_EVENT_VIEW)
            run->presenter.is_page_hidden = event.view.is_page_hidden;
        pthread_mutex_lock(&run->lock);
        if (run->instance)
            pnacl_instance_send(run->instance, &event, NULL);
        pthread_mutex_unlock(&run->lock);
    }
}

void run_stop(struct run *run)
{
    pthread_mutex_lock(&run->lock);
    run->is_stopped = true;
    if (run->instance)
        pnacl_instance_kill(run->instance);
    pthread_mutex_unlock(&run->lock);
    conversation_end(&run->conversation);
}

void run_free(struct run *run)
{
    run_stop(run);
    pthread_join(run->thread, NULL);
    presenter_close(&run->presenter);
    pnacl_instance_free(run->instance);
    conversation_free(&run->conversation);
    json_decref(run->start);
    free(run);
}

#include "programs/pnacl-run/player.h"

#include "base/file.h"
#include "programs/pnacl-run/failure.h"

#include <stdio.h>
#include <string.h>

#define SCRIPT_SIZE_LIMIT (16 * (size_t)MIB)
#define DEFAULT_SIDE 512U

static void take_samples(void *context, pnacl_instance *instance, const pnacl_samples *samples)
{
    struct player *player = context;
    if (player->window)
        player->window->play_sound(samples);
    if (!player->command->audio_path || player->wave_error || wave_append(&player->wave, samples))
        return;
    player->wave_error = errno;
    pnacl_instance_kill(instance);
}

static bool read_script(struct player *player, const char *path, struct error *error)
{
    struct contents contents = {0};
    bool is_read = read_file(path, SCRIPT_SIZE_LIMIT, &contents, error) &&
                   script_parse((const char *)contents.data, contents.size,
                                player->command->instance.text_messages, &player->script, error);
    free(contents.data);
    player->options.script = player->script.events.items;
    player->options.script_length = player->script.events.count;
    return is_read ? true : FAIL_WITHIN(error, "%s", path);
}

static uint64_t write_limit_of(const pnacl_instance_options *options)
{
    if (options->max_write == PNACL_NO_WRITES)
        return 0;
    return options->max_write ? options->max_write : UINT64_MAX;
}

static bool prepare(struct player *player, char **words, struct error *error)
{
    const struct command *command = player->command;
    if (command->has_window) {
        player->window = window_find(words, error);
        if (!player->window)
            return false;
    }
    return command->events_path ? read_script(player, command->events_path, error) : true;
}

bool player_prepare(struct player *player, struct command *command, char **words,
                    pnacl_error *error)
{
    *player = (struct player){
        .command = command,
        .options = {.size = sizeof player->options,
                    .context = player,
                    .samples = command->has_window || command->audio_path ? take_samples : NULL,
                    .is_interactive = command->has_window,
                    .virtual_time = command->has_virtual_time},
    };
    if (player->options.samples || command->events_path || command->has_virtual_time)
        command->instance.player = &player->options;
    struct error cause;
    return prepare(player, words, &cause) ? true : fail_as(PNACL_ERROR_USAGE, &cause, error);
}

static bool open_outputs(struct player *player, struct error *error)
{
    const struct command *command = player->command;
    const pnacl_instance_options *options = &command->instance;
    if (player->window &&
        !player->window->open(
            basename(command->path), options->view_width ? options->view_width : DEFAULT_SIDE,
            options->view_height ? options->view_height : DEFAULT_SIDE, &player->options, error))
        return false;
    if (command->audio_path &&
        !wave_open(&player->wave, command->audio_path, write_limit_of(options)))
        return FAIL_ERRNO(error, "cannot save the sound in %s", command->audio_path);
    return true;
}

bool player_open_outputs(struct player *player, pnacl_error *error)
{
    struct error cause;
    return open_outputs(player, &cause) ? true : fail_as(PNACL_ERROR_SYSTEM, &cause, error);
}

static void blame_sound(const struct player *player, pnacl_outcome *outcome)
{
    static char message[256];
    bool is_limit = player->wave_error == EFBIG;
    snprintf(message, sizeof message, "cannot save more sound: %s",
             is_limit ? "the file has reached the write limit, or 4 GiB"
                      : strerror(player->wave_error));
    outcome->message = message;
    outcome->ending = is_limit ? PNACL_LIMITED : PNACL_FAILED;
    outcome->limits_hit |= is_limit ? PNACL_LIMIT_WRITE : 0U;
}

pnacl_outcome player_run(struct player *player, pnacl_instance *instance)
{
    script_free(&player->script);
    bool was_closed = player->window && player->window->run(instance);
    if (was_closed)
        pnacl_instance_kill(instance);
    pnacl_outcome outcome = *pnacl_instance_wait(instance, PNACL_FOREVER);
    if (player->wave_error) {
        blame_sound(player, &outcome);
    } else if (was_closed && outcome.ending == PNACL_KILLED) {
        outcome.ending = PNACL_EXITED;
        outcome.exit_status = outcome.signal = 0;
        outcome.message = "the window was closed";
    }
    return outcome;
}

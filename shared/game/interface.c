#include "game/interface.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "game/header.h"

static bool check_required(const ls_game *game, ls_error *error)
{
    const size_t longest = sizeof(ls_header){0}.game - 1;
    if (!game->name || !game->name[0] || strlen(game->name) > longest ||
        !ls_text_is_plain(game->name))
        return LS_FAIL(error, "the game's name must be 1 to %d bytes of plain text", (int)longest);
    if (strcmp(game->name, ls_relay_game()->name) == 0)
        return LS_FAIL(error, "the name '%s' is reserved; give the game another", game->name);
    const char *missing = !game->create    ? "create"
                          : !game->destroy ? "destroy"
                          : !game->step    ? "step"
                          : !game->save    ? "save"
                          : !game->load    ? "load"
                                           : NULL;
    if (missing)
        return LS_FAIL(error, "game '%s' has no '%s', which is required", game->name, missing);
    if (game->tick_hz != 0 && (game->tick_hz < LS_MIN_TICK_HZ || game->tick_hz > LS_MAX_TICK_HZ))
        return LS_FAIL(error, "game '%s' has tick_hz %u; use %d to %d, or 0 for any", game->name,
                       game->tick_hz, LS_MIN_TICK_HZ, LS_MAX_TICK_HZ);
    return true;
}

static bool check_limit(const ls_game *game, const char *member, uint32_t value, uint32_t most,
                        ls_error *error)
{
    return value <= most ||
           LS_FAIL(error, "game '%s' has %s %u; use at most %u", game->name, member, value, most);
}

static bool check_limits(const ls_game *game, ls_error *error)
{
    return check_limit(game, "input_words", game->input_words, LS_MAX_INPUT_WORDS, error) &&
           check_limit(game, "max_command_bytes", game->max_command_bytes, LS_MAX_COMMAND_BYTES,
                       error) &&
           check_limit(game, "command_bytes_per_second", game->command_bytes_per_second,
                       LS_MAX_COMMAND_BYTES_PER_SECOND, error);
}

static bool table_is_sound(const ls_table *table)
{
    if (!table->name || !table->fields || table->field_count == 0)
        return false;
    uint64_t values = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        if (!table->fields[i].name)
            return false;
        values += LS_MAX(table->fields[i].length, 1);
    }
    return values <= LS_MAX_SNAPSHOT_BYTES / 4;
}

static bool check_lists(const ls_game *game, ls_error *error)
{
    for (uint32_t i = 0; i < game->table_count; i++)
        if (!game->tables || !table_is_sound(&game->tables[i]))
            return LS_FAIL(
                error,
                "game '%s': tables[%u] needs a name, and named fields that fit in a snapshot",
                game->name, i);
    for (uint32_t i = 0; i < game->command_count; i++) {
        const ls_game_command *command = game->commands ? &game->commands[i] : NULL;
        if (!command || !command->name || !command->usage || !command->help || !command->run)
            return LS_FAIL(error, "game '%s': commands[%u] needs a name, usage, help and run",
                           game->name, i);
    }
    return true;
}

bool ls_game_adopt(const ls_game *offered, ls_game *game, ls_error *error)
{
    if (!offered)
        return LS_FAIL(error, "no game was given");
    if (offered->interface_version < 1 || offered->interface_version > LS_GAME_INTERFACE)
        return LS_FAIL(error,
                       "the game was built for interface version %u, but this release has "
                       "version %d; build it against this release's lockstep/game.h",
                       offered->interface_version, LS_GAME_INTERFACE);
    if (offered->size < offsetof(ls_game, oldest_rules))
        return LS_FAIL(error, "the game's size is %u; set it to sizeof(ls_game)", offered->size);
    size_t known = offered->interface_version == 1 ? offsetof(ls_game, uses_globals) : sizeof *game;
    *game = (ls_game){0};
    memcpy(game, offered, LS_MIN(offered->size, known));
    game->size = sizeof *game;
    return check_required(game, error) && check_limits(game, error) && check_lists(game, error);
}

ls_frame ls_game_view_of_frame(const ls_game *game, const ls_frame *frame, ls_frame_events *storage)
{
    ls_frame view = *frame;
    if (game->interface_version > 1)
        return view;
    view.events = storage->at;
    view.event_count = 0;
    for (uint32_t i = 0; i < frame->event_count; i++)
        if (frame->events[i].kind != LS_EVENT_PLAYER_DATA)
            storage->at[view.event_count++] = frame->events[i];
    return view;
}

static void *relay_create(const ls_setup *setup, ls_sink error)
{
    (void)setup, (void)error;
    return ls_alloc(1, 1);
}

static void relay_step(void *match, const ls_frame *frame)
{
    (void)match, (void)frame;
}

static void relay_save(const void *match, ls_sink snapshot)
{
    (void)match, (void)snapshot;
}

static bool relay_load(void *match, ls_bytes snapshot)
{
    (void)match, (void)snapshot;
    return true;
}

const ls_game *ls_relay_game(void)
{
    static const ls_game relay = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "relay",
        .rules = 1,
        .create = relay_create,
        .destroy = free,
        .step = relay_step,
        .save = relay_save,
        .load = relay_load,
    };
    return &relay;
}

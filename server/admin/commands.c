#include "admin/commands.h"

#include <string.h>
#include <time.h>

#include "admin/describe.h"
#include "admin/members.h"
#include "base/memory.h"
#include "base/text.h"
#include "log/log.h"

enum { MAX_LOGGED_BYTES = 1024 };

/* One line's worth: the `host` of its call. */
typedef struct pending_command {
    ls_daemon *daemon;
    ls_selection *selection;
    void (*answered)(void *context, const ls_answer *answer);
    void *context;
    ls_answer answer;
    ls_buffer source, line; /* for the log */
    char selected_room[LS_ROOM_ID_BYTES];
    /* The answer waits for a room's next frame or its end, so that the next command sees that. */
    const ls_room *changing, *closing;

    bool deferred; /* the command goes on, and gives the real answer later */
    const char *failure;
    ls_query query;
    ls_buffer use;
    ls_room *room;
    const ls_response *response;
    const ls_member_list *members;
    char moving[LS_ROOM_ID_BYTES];
} pending_command;

static ls_daemon *daemon_of(const ls_call *call)
{
    return ((pending_command *)call->host)->daemon;
}

static ls_selection *selection_of(const ls_call *call)
{
    return ((pending_command *)call->host)->selection;
}

static const ls_lobby *lobby_of(const ls_call *call)
{
    return ls_daemon_lobby(daemon_of(call));
}

/* These give NULL or false after failing the call. */

static ls_room *named_room(const ls_call *call, const char *id)
{
    const ls_lobby *lobby = lobby_of(call);
    for (size_t i = 0; i < ls_lobby_room_count(lobby); i++)
        if (ls_text_same(ls_room_info_of(ls_lobby_room_at(lobby, i))->id, id))
            return ls_lobby_room_at(lobby, i);
    ls_call_fail(call, "no room '%s' is open; see `rooms`, and choose with `use ROOM`", id);
    return NULL;
}

static ls_room *selected_room(const ls_call *call)
{
    size_t count = ls_lobby_room_count(lobby_of(call));
    if (selection_of(call)->room[0])
        return named_room(call, selection_of(call)->room);
    if (count == 1 && !selection_of(call)->strict)
        return ls_lobby_room_at(lobby_of(call), 0);
    if (count == 0)
        ls_call_fail(call, "no room is open");
    else if (selection_of(call)->strict)
        ls_call_fail(call, "no room is chosen; see `rooms`, and choose with `use ROOM`");
    else
        ls_call_fail(call, "%zu rooms are open; see `rooms`, and choose with `use ROOM`", count);
    return NULL;
}

static ls_room *room_of_argument(const ls_call *call)
{
    return call->argc > 0 ? named_room(call, call->argv[0]) : selected_room(call);
}

static bool check_seat(const ls_call *call, const ls_room *room, uint32_t seat)
{
    if (seat < ls_room_seat_count(room) && ls_room_seat(room, seat).state != LS_SEAT_FREE)
        return true;
    return ls_call_fail(call, "room %s has no player in seat %u; see `players`",
                        ls_room_info_of(room)->id, seat);
}

/* `word` is a seat's number or a player's name. */
static bool named_seat(const ls_call *call, const ls_room *room, const char *word, uint32_t *seat)
{
    int64_t number;
    if (ls_parse_integer(word, 0, UINT32_MAX, &number)) {
        *seat = (uint32_t)number;
        return check_seat(call, room, *seat);
    }
    uint32_t found = 0;
    for (uint32_t i = 0; i < ls_room_seat_count(room); i++) {
        if (word[0] && ls_text_same(ls_room_seat(room, i).player.name, word)) {
            *seat = i;
            found++;
        }
    }
    return found == 1 ||
           ls_call_fail(call, "room %s has %s called '%s'; give a seat from `players`",
                        ls_room_info_of(room)->id, found ? "several players" : "no player", word);
}

static uint32_t first_player(const ls_room *room)
{
    for (uint32_t seat = 0; seat < ls_room_seat_count(room); seat++)
        if (ls_room_seat(room, seat).state == LS_SEAT_PLAYING)
            return seat;
    return 0;
}

static bool selected_seat(const ls_call *call, const ls_room *room, uint32_t *seat)
{
    if (selection_of(call)->strict && !selection_of(call)->has_seat)
        return ls_call_fail(call, "no player is chosen; see `players`, and choose with `use SEAT`");
    *seat = selection_of(call)->has_seat ? selection_of(call)->seat : first_player(room);
    return check_seat(call, room, *seat);
}

static bool submit_for_game(const ls_call *call, ls_room *room, uint32_t seat, ls_bytes event)
{
    ls_error error;
    if (!ls_room_command(room, seat, event, &error))
        return ls_call_fail(call, "%s", error.text);
    if (ls_room_info_of(room)->phase == LS_ROOM_PLAYING)
        ((pending_command *)call->host)->changing = room;
    return true;
}

static void conclude(pending_command *task);

static bool adopt_game_answer(const ls_call *call)
{
    pending_command *task = call->host;
    if (task->failure)
        return ls_call_fail(call, "%s", task->failure);
    ls_command_output output = {0};
    bool ok = ls_command_output_read(ls_buffer_bytes(&task->response->data), &output)
                  ? ls_call_adopt(call, task->response->ok, &output)
                  : ls_call_fail(call, "the game's answer is too long");
    if (ok && output.event.size > 0)
        ok = submit_for_game(call, task->room, task->query.request.number,
                             ls_buffer_bytes(&output.event));
    ls_command_output_free(&output);
    return ok;
}

static void on_game_answered(ls_query *query, ls_room *room, const ls_response *response,
                             const char *failure)
{
    pending_command *task = LS_OWNER(query, pending_command, query);
    task->room = room;
    task->response = response;
    task->failure = failure;
    ls_answer_with(&task->answer, adopt_game_answer, task);
    conclude(task);
}

/* The room's build may be an older one, which has the command at another index or not at all. */
static bool find_command(const ls_call *call, const ls_room *room, uint32_t *index)
{
    const ls_game_command *wanted =
        &ls_daemon_builds(daemon_of(call))->at[0]->game->commands[*index];
    const ls_game *game = ls_room_info_of(room)->content->game;
    for (*index = 0; *index < game->command_count; ++*index)
        if (strcmp(game->commands[*index].name, wanted->name) == 0 &&
            strcmp(game->commands[*index].usage, wanted->usage) == 0)
            return true;
    return ls_call_fail(call, "room %s has an older build, without that command",
                        ls_room_info_of(room)->id);
}

static bool run_game(const ls_call *call, uint32_t index)
{
    pending_command *task = call->host;
    ls_room *room = selected_room(call);
    uint32_t seat = 0;
    if (!room || !selected_seat(call, room, &seat) || !find_command(call, room, &index))
        return false;
    ls_command_use_write(&task->use, &(ls_command_use){{seat, call->argc, call->argv}, index});
    task->query =
        (ls_query){{LS_HOOK_COMMAND, seat, ls_buffer_bytes(&task->use)}, on_game_answered};
    ls_error error;
    task->deferred = ls_room_query(room, &task->query, &error);
    return task->deferred || ls_call_fail(call, "%s", error.text);
}

static bool status(const ls_call *call)
{
    const ls_settings *settings = ls_daemon_settings(daemon_of(call));
    const ls_content *newest = ls_daemon_builds(daemon_of(call))->at[0];
    ls_daemon_status own = ls_daemon_status_of(daemon_of(call));
    ls_lobby_status now = ls_lobby_status_of(lobby_of(call));
    long long up_s = LS_MAX((long long)time(NULL) - (long long)own.started_s, 0);
    const char *state = own.overloaded ? "too busy for more rooms" : "open";
    ls_print(call->text, "lockstep %s at %s, %s, up %lld:%02lld:%02lld\n", LS_VERSION, own.address,
             now.draining ? "draining" : state, up_s / 3600, up_s / 60 % 60, up_s % 60);
    ls_print(call->text, "game %s, rules %u, content %.16s, world %s\n", newest->game->name,
             newest->rules, ls_hex256(newest->digest.bytes).text, settings->world);
    ls_print(call->text, "rooms %zu, players %u of %u, spectators %u, queued %u\n",
             ls_lobby_room_count(lobby_of(call)), now.players, settings->max_players,
             now.spectators, now.queued);
    ls_print(call->text, "frames %llu, filled inputs %llu, desyncs %llu",
             (unsigned long long)now.totals.frames, (unsigned long long)now.totals.filled,
             (unsigned long long)now.totals.desyncs);
    ls_describe_server(call->json, daemon_of(call));
    return true;
}

static bool rooms(const ls_call *call)
{
    const ls_lobby *lobby = lobby_of(call);
    for (size_t i = 0; i < ls_lobby_room_count(lobby); i++) {
        const ls_room *room = ls_lobby_room_at(lobby, i);
        const ls_room_info *info = ls_room_info_of(room);
        uint32_t connected = 0;
        for (uint32_t seat = 0; seat < ls_room_seat_count(room); seat++)
            connected += ls_room_seat(room, seat).connected;
        ls_print(call->text, "%s  %-7s  %s  frame %u  players %u/%u%s\n", info->id,
                 info->loading ? "loading" : ls_room_phase_name(info->phase), info->header.world,
                 info->frame, connected, ls_room_seat_count(room),
                 ls_daemon_is_recording(room) ? "" : "  unrecorded");
    }
    if (ls_lobby_room_count(lobby) == 0)
        ls_print(call->text, "no room is open");
    ls_describe_rooms(call->json, daemon_of(call));
    return true;
}

static void list_players(const ls_call *call, const ls_room *room)
{
    const char *id = ls_room_info_of(room)->id;
    for (uint32_t seat = 0; seat < ls_room_seat_count(room); seat++) {
        ls_seat_info info = ls_room_seat(room, seat);
        if (info.state == LS_SEAT_FREE)
            continue;
        ls_print(call->text, "%s  seat %u  %s  %s  lag %u  filled %u  mismatches %u\n", id, seat,
                 info.player.name, ls_seat_state_name(info.state), info.lag_frames,
                 info.audit.filled, info.audit.mismatches);
        ls_json_object(call->json, NULL);
        ls_json_string(call->json, "room", id);
        ls_describe_seat(call->json, room, seat);
        ls_json_end_object(call->json);
    }
}

static bool players(const ls_call *call)
{
    const ls_room *only = NULL;
    if (call->argc > 0 || selection_of(call)->room[0]) {
        only = room_of_argument(call);
        if (!only)
            return false;
    }
    const ls_lobby *lobby = lobby_of(call);
    ls_json_array(call->json, "players");
    for (size_t i = 0; i < ls_lobby_room_count(lobby); i++)
        if (!only || only == ls_lobby_room_at(lobby, i))
            list_players(call, ls_lobby_room_at(lobby, i));
    ls_json_end_array(call->json);
    if (call->text->size == 0)
        ls_print(call->text, "no one is in a room");
    return true;
}

static bool use(const ls_call *call)
{
    int64_t number;
    bool seat_alone = call->argc == 1 && ls_parse_integer(call->argv[0], 0, UINT32_MAX, &number);
    const ls_room *room = seat_alone ? selected_room(call) : named_room(call, call->argv[0]);
    if (!room)
        return false;
    ls_selection chosen = {.has_seat = seat_alone || call->argc == 2, .seat = first_player(room)};
    if (chosen.has_seat && !named_seat(call, room, call->argv[call->argc - 1], &chosen.seat))
        return false;
    memcpy(chosen.room, ls_room_info_of(room)->id, sizeof chosen.room);
    *selection_of(call) = chosen;
    ls_print(call->text, "using room %s, seat %u: %s", chosen.room, chosen.seat,
             ls_room_seat(room, chosen.seat).player.name);
    ls_json_string(call->json, "room", chosen.room);
    ls_json_integer(call->json, "seat", chosen.seat);
    return true;
}

static bool kick(const ls_call *call)
{
    ls_room *room = selected_room(call);
    uint32_t seat = 0;
    if (!room || !(call->argc > 0 ? named_seat(call, room, call->argv[0], &seat)
                                  : selected_seat(call, room, &seat)))
        return false;
    ls_error error;
    if (!ls_room_kick(room, seat, &error))
        return ls_call_fail(call, "%s", error.text);
    ls_print(call->text, "kicked %s from seat %u", ls_room_seat(room, seat).player.name, seat);
    return true;
}

static bool set_paused(const ls_call *call, bool paused)
{
    ls_room *room = room_of_argument(call);
    ls_error error;
    if (!room)
        return false;
    if (!ls_room_pause(room, paused, &error))
        return ls_call_fail(call, "%s", error.text);
    const ls_room_info *info = ls_room_info_of(room);
    ls_print(call->text, "room %s %s at frame %u", info->id, paused ? "paused" : "goes on",
             info->frame);
    return true;
}

static bool pause_room(const ls_call *call)
{
    return set_paused(call, true);
}

static bool resume_room(const ls_call *call)
{
    return set_paused(call, false);
}

static bool close_room(const ls_call *call)
{
    ls_room *room = room_of_argument(call);
    ls_error error;
    if (!room)
        return false;
    if (!ls_room_is_here(room, &error))
        return ls_call_fail(call, "%s", error.text);
    ls_print(call->text, "closed room %s", ls_room_info_of(room)->id);
    ls_room_close(room);
    ((pending_command *)call->host)->closing = room;
    return true;
}

static bool tell_members(const ls_call *call)
{
    const ls_member_list *list = ((pending_command *)call->host)->members;
    if (list->error)
        return ls_call_fail(call, "%s", list->error);
    ls_write(call->text, list->text.data, list->text.size);
    if (list->text.size == 0)
        ls_print(call->text, "this server is in no fleet");
    ls_json_raw(call->json, "members", list->json);
    return true;
}

static void on_members_listed(void *context, const ls_member_list *list)
{
    pending_command *task = context;
    task->members = list;
    ls_answer_with(&task->answer, tell_members, task);
    conclude(task);
}

static bool members(const ls_call *call)
{
    pending_command *task = call->host;
    if (ls_daemon_is_cut_off(task->daemon))
        return ls_call_fail(call, "the fleet's database does not answer; try again");
    ls_admin_list_members(task->daemon, on_members_listed, task);
    return task->deferred = true;
}

static bool tell_moved(const ls_call *call)
{
    const char *id = ((pending_command *)call->host)->moving;
    if (ls_lobby_find(lobby_of(call), id))
        return ls_call_fail(call, "room %s is still here; the log says why", id);
    ls_print(call->text, "room %s has left; `members` shows where it is", id);
    ls_json_string(call->json, "room", id);
    return true;
}

static void on_moved(void *context)
{
    pending_command *task = context;
    ls_answer_with(&task->answer, tell_moved, task);
    conclude(task);
}

static bool move(const ls_call *call)
{
    pending_command *task = call->host;
    const ls_room *room = room_of_argument(call);
    ls_error error;
    if (!room)
        return false;
    memcpy(task->moving, ls_room_info_of(room)->id, sizeof task->moving);
    if (!ls_daemon_move(task->daemon, task->moving, call->argc > 1 ? call->argv[1] : "", &error))
        return ls_call_fail(call, "room %s cannot move: %s", task->moving, error.text);
    ls_daemon_await_move(task->daemon, task->moving, on_moved, task);
    return task->deferred = true;
}

static bool drain(const ls_call *call)
{
    ls_daemon_drain(daemon_of(call));
    ls_print(call->text,
             "draining: the server stops when its rooms have ended, of which it has %zu",
             ls_lobby_room_count(lobby_of(call)));
    return true;
}

static bool tell_reloaded(const ls_call *call)
{
    const pending_command *task = call->host;
    if (task->failure)
        return ls_call_fail(call, "nothing was reloaded:\n%s", task->failure);
    const ls_content *newest = ls_daemon_builds(task->daemon)->at[0];
    ls_hex digest = ls_hex256(newest->digest.bytes);
    ls_print(call->text, "new rooms use content %.16s and rules version %u", digest.text,
             newest->rules);
    ls_json_string(call->json, "content", digest.text);
    ls_json_integer(call->json, "rules", newest->rules);
    return true;
}

static void on_reloaded(void *context, const char *faults)
{
    pending_command *task = context;
    task->failure = faults;
    ls_answer_with(&task->answer, tell_reloaded, task);
    conclude(task);
}

static bool reload(const ls_call *call)
{
    pending_command *task = call->host;
    task->deferred = ls_daemon_reload(task->daemon, on_reloaded, task);
    return task->deferred || ls_call_fail(call, "a reload is under way; ask again after it");
}

static const ls_command commands[] = {
    {"status", NULL, "", "Describe the server", status},
    {"rooms", NULL, "", "List the open rooms", rooms},
    {"players", NULL, "[ROOM]", "List the players of that room, the selected one, or all", players},
    {"use", NULL, "ROOM|SEAT [SEAT]", "Select a room, a seat in it, or both", use},
    {"kick", NULL, "[SEAT|NAME]", "Remove a player for the rest of the match", kick},
    {"pause", NULL, "[ROOM]", "Hold a room's frames", pause_room},
    {"resume", NULL, "[ROOM]", "Let a paused room go on", resume_room},
    {"close", NULL, "[ROOM]", "End a match now, with its replay and its result", close_room},
    {"members", NULL, "", "List the members of the fleet", members},
    {"move", NULL, "[ROOM] [MEMBER]", "Move a match to that member of the fleet, or to any", move},
    {"drain", NULL, "", "Open no more rooms, and stop when the matches have ended or moved", drain},
    {"reload", NULL, "", "Read the game, the content, the keys and the certificate again", reload},
};

static void finish(void *context)
{
    pending_command *task = context;
    task->answered(task->context, &task->answer);
    ls_answer_free(&task->answer);
    ls_buffer_free(&task->source);
    ls_buffer_free(&task->line);
    ls_buffer_free(&task->use);
    free(task);
}

static void log_command(pending_command *task)
{
    ls_buffer *fields = ls_log_fields();
    const char *source = ls_buffer_text(&task->source), *room = task->selected_room;
    ls_json_string(fields, "source", source);
    ls_json_text(fields, "command", ls_buffer_bytes(&task->line));
    if (room[0])
        ls_json_string(fields, "room", room);
    ls_json_bool(fields, "ok", task->answer.ok);
    ls_log(LS_LOG_INFO, "command", "%s %s%s%s: %s", source, task->answer.ok ? "ran" : "tried",
           room[0] ? " in room " : "", room, ls_buffer_text(&task->line));
}

static void conclude(pending_command *task)
{
    if (!task->answer.blank)
        log_command(task);
    if (task->changing)
        ls_daemon_await_frame(task->daemon, task->changing, finish, task);
    else if (task->closing)
        ls_daemon_await_end(task->daemon, ls_room_info_of(task->closing)->id, finish, task);
    else
        finish(task);
}

void ls_admin_run(ls_daemon *daemon, const ls_command_source *source, ls_bytes line)
{
    pending_command *task = ls_alloc(1, sizeof *task);
    *task = (pending_command){daemon, source->selection, source->answered, source->context};
    const ls_console console = {
        .host = task,
        .commands = commands,
        .command_count = LS_COUNT(commands),
        .game = ls_daemon_builds(daemon)->at[0]->game,
        .run_game = run_game,
    };
    ls_console_run(&console, line, &task->answer);
    ls_daemon_wake(daemon);

    ls_print(&task->source, "%s%s%s", source->channel, source->address ? " " : "",
             source->address ? source->address : "");
    line.size -= line.size > 0 && line.data[line.size - 1] == '\r';
    ls_write(&task->line, line.data, LS_MIN(line.size, MAX_LOGGED_BYTES));
    memcpy(task->selected_room, source->selection->room, sizeof task->selected_room);
    task->selection = NULL;
    if (!task->deferred)
        conclude(task);
}

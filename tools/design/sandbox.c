#include "design/sandbox.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"
#include "design/buttons.h"
#include "game/frame.h"
#include "game/schema.h"

enum { MAX_STEP_FRAMES = 10000000, MAX_WARNING_BYTES = 4096 };

#define ROOM_ID "sandbox"

typedef struct player {
    char name[16];
    bool present;
} player;

struct ls_sandbox {
    ls_match *match;
    uint32_t seats, selected;
    uint32_t held[LS_MAX_SEATS];
    player players[LS_MAX_SEATS];
    ls_buffer warnings; /* of the frames that the command being run has stepped */
};

/* The game reports a fault of the content that only shows in play, such as a loop, as a cue. */
static void gather_warnings(ls_sandbox *sandbox)
{
    const ls_game *game = ls_match_game(sandbox->match);
    ls_cue cue;
    for (uint32_t i = 0; game->cue && game->cue(ls_match_state(sandbox->match), i, &cue); i++) {
        if (strcmp(cue.kind, "warning") != 0 || sandbox->warnings.size > MAX_WARNING_BYTES)
            continue;
        ls_print(&sandbox->warnings, "warning: frame %" PRIu32 ": ", cue.frame);
        ls_print_plain(&sandbox->warnings, ls_bytes_of_text(cue.value), false);
        ls_print(&sandbox->warnings, "\n");
    }
}

static void advance(ls_sandbox *sandbox, const ls_event *events, uint32_t event_count)
{
    ls_baseline input = ls_baseline_of(ls_match_header(sandbox->match));
    for (uint32_t seat = 0; seat < sandbox->seats; seat++)
        input.inputs[seat * input.limits.input_words] = sandbox->held[seat];
    ls_frame frame = {
        .number = ls_match_frame(sandbox->match) + 1,
        .seats = sandbox->seats,
        .inputs = input.inputs,
        .filled = input.filled,
        .events = events,
        .event_count = event_count,
    };
    ls_match_step(sandbox->match, &frame);
    gather_warnings(sandbox);
}

static ls_event arrive(ls_sandbox *sandbox, uint32_t seat)
{
    sandbox->players[seat].present = true;
    return (ls_event){LS_EVENT_JOIN, seat, ls_bytes_of_text(sandbox->players[seat].name)};
}

static const ls_sandbox *tell_warnings(const ls_call *call)
{
    ls_sandbox *sandbox = call->host;
    ls_write(call->text, sandbox->warnings.data, sandbox->warnings.size);
    ls_buffer_clear(&sandbox->warnings);
    return sandbox;
}

static bool tell_frame(const ls_call *call)
{
    const ls_sandbox *sandbox = tell_warnings(call);
    bool over = ls_match_over(sandbox->match);
    ls_print(call->text, "frame %" PRIu32 "%s\n", ls_match_frame(sandbox->match),
             over ? "; the match is over" : "");
    ls_json_integer(call->json, "frame", ls_match_frame(sandbox->match));
    ls_json_bool(call->json, "over", over);
    return true;
}

static bool require_present(const ls_call *call)
{
    const ls_sandbox *sandbox = call->host;
    return sandbox->players[sandbox->selected].present ||
           ls_call_fail(call, "seat %" PRIu32 " is empty; 'join' takes it again",
                        sandbox->selected);
}

/* Lays the call's buttons over `word`. */
static bool read_buttons(const ls_call *call, uint32_t *word)
{
    const ls_game *game = ls_match_game(((const ls_sandbox *)call->host)->match);
    ls_error error;
    for (uint32_t i = 0; i < call->argc; i++)
        if (!ls_button_press(game, call->argv[i], word, &error))
            return ls_call_fail(call, "%s", error.text);
    return require_present(call);
}

static bool step(const ls_call *call)
{
    int64_t frames = 1;
    if (call->argc > 0 && !ls_call_integer(call, 0, "N", 0, MAX_STEP_FRAMES, &frames))
        return false;
    while (frames-- > 0)
        advance(call->host, NULL, 0);
    return tell_frame(call);
}

static bool hold(const ls_call *call)
{
    ls_sandbox *sandbox = call->host;
    uint32_t word = 0;
    if (!read_buttons(call, &word))
        return false;
    sandbox->held[sandbox->selected] = word;
    return true;
}

static bool press(const ls_call *call)
{
    ls_sandbox *sandbox = call->host;
    uint32_t *input = &sandbox->held[sandbox->selected], held = *input, word = held;
    if (!read_buttons(call, &word))
        return false;
    *input = word;
    advance(sandbox, NULL, 0);
    *input = held;
    advance(sandbox, NULL, 0);
    return tell_frame(call);
}

static bool leave(const ls_call *call)
{
    ls_sandbox *sandbox = call->host;
    if (!require_present(call))
        return false;
    sandbox->players[sandbox->selected].present = false;
    sandbox->held[sandbox->selected] = 0;
    advance(sandbox, &(ls_event){LS_EVENT_LEAVE, sandbox->selected}, 1);
    return tell_frame(call);
}

static bool join(const ls_call *call)
{
    ls_sandbox *sandbox = call->host;
    if (sandbox->players[sandbox->selected].present)
        return ls_call_fail(
            call, "seat %" PRIu32 " is taken; 'leave' it first, or start with more --players",
            sandbox->selected);
    ls_event event = arrive(sandbox, sandbox->selected);
    advance(sandbox, &event, 1);
    return tell_frame(call);
}

static bool use(const ls_call *call)
{
    ls_sandbox *sandbox = call->host;
    bool names_room = ls_text_same(call->argv[0], ROOM_ID);
    if (call->argc == 2 && !names_room)
        return ls_call_fail(call, "no room '%s'; the only one is '" ROOM_ID "'", call->argv[0]);
    int64_t seat = 0;
    if (call->argc > names_room &&
        !ls_call_integer(call, names_room, "SEAT", 0, sandbox->seats - 1, &seat))
        return false;
    sandbox->selected = (uint32_t)seat;
    ls_print(call->text, "seat %" PRId64 ", %s", seat, sandbox->players[seat].name);
    ls_json_integer(call->json, "seat", seat);
    return true;
}

static bool status(const ls_call *call)
{
    const ls_sandbox *sandbox = call->host;
    const char *world = ls_match_header(sandbox->match)->world;
    ls_hex checksum = ls_hex64(ls_match_checksum(sandbox->match));
    ls_print(call->text, ROOM_ID ": world %s, checksum %s, ", world, checksum.text);
    ls_json_string(call->json, "room", ROOM_ID);
    ls_json_string(call->json, "world", world);
    ls_json_string(call->json, "checksum", checksum.text);
    tell_frame(call);

    ls_buffer result = {0};
    ls_match_result(sandbox->match, &result);
    for (size_t i = 0; i < result.size; i++)
        result.data[i] = LS_MAX(result.data[i], ' '); /* an answer is one line */
    ls_json_raw(call->json, "result", ls_buffer_bytes(&result));
    if (ls_match_over(sandbox->match))
        ls_write(call->text, result.data, result.size);
    ls_buffer_free(&result);
    return true;
}

static bool dump(const ls_call *call)
{
    const ls_match *match = ((const ls_sandbox *)call->host)->match;
    ls_buffer saved = {0};
    ls_match_save(match, &saved);
    ls_snapshot_print(call->text, ls_match_game(match), ls_buffer_bytes(&saved));
    ls_snapshot_json(call->json, "state", ls_match_game(match), ls_buffer_bytes(&saved));
    ls_buffer_free(&saved);
    return true;
}

static bool rooms(const ls_call *call)
{
    ls_json_array(call->json, "rooms");
    ls_json_object(call->json, NULL);
    status(call);
    ls_json_end_object(call->json);
    ls_json_end_array(call->json);
    return true;
}

static bool players(const ls_call *call)
{
    const ls_sandbox *sandbox = call->host;
    ls_json_array(call->json, "players");
    for (uint32_t seat = 0; seat < sandbox->seats; seat++) {
        const player *one = &sandbox->players[seat];
        ls_print(call->text, "%c %" PRIu32 " %s%s\n", seat == sandbox->selected ? '*' : ' ', seat,
                 one->name, one->present ? "" : " (left)");
        ls_json_object(call->json, NULL);
        ls_json_integer(call->json, "seat", seat);
        ls_json_string(call->json, "name", one->name);
        ls_json_bool(call->json, "present", one->present);
        ls_json_end_object(call->json);
    }
    ls_json_end_array(call->json);
    return true;
}

static bool needs_server(const ls_call *call)
{
    return ls_call_fail(
        call, "this command runs a server, and the sandbox has none; use 'lockstep console'");
}

#define SERVER_ONLY(name)                                         \
    {                                                             \
        name, NULL, "[WORD]...", "Only on a server", needs_server \
    }

static const ls_command commands[] = {
    {"status", NULL, "", "Show the world, the frame, the checksum and any result", status},
    {"dump", NULL, "", "Show all that the game saves, by field", dump},
    {"rooms", NULL, "", "List the one room", rooms},
    {"players", NULL, "", "List the seats", players},
    {"use", NULL, "[ROOM] SEAT", "Act for that player from now on; seats count from 0", use},
    {"step", NULL, "[N]", "Run N frames, or one", step},
    {"hold", NULL, "[BUTTON]...", "Keep these buttons down, and release the others", hold},
    {"press", NULL, "BUTTON...", "Run one frame with these buttons down, and one without", press},
    {"leave", NULL, "", "Take the player out of the match", leave},
    {"join", NULL, "", "Bring the player back", join},
    SERVER_ONLY("kick"),
    SERVER_ONLY("pause"),
    SERVER_ONLY("resume"),
    SERVER_ONLY("close"),
    SERVER_ONLY("drain"),
    SERVER_ONLY("reload"),
};

static bool run_game(const ls_call *call, uint32_t index)
{
    ls_sandbox *sandbox = call->host;
    ls_command_use use = {{sandbox->selected, call->argc, call->argv}, index};
    ls_command_output output = {0};
    bool ok = ls_call_adopt(call, ls_match_command(sandbox->match, use, &output), &output);
    if (ok && output.event.size > 0) {
        ls_event event = {LS_EVENT_ADMIN, sandbox->selected, ls_buffer_bytes(&output.event)};
        advance(sandbox, &event, 1);
        tell_warnings(call);
    }
    ls_command_output_free(&output);
    return ok;
}

bool ls_sandbox_run(ls_sandbox *sandbox, ls_bytes line, ls_answer *answer)
{
    ls_console console = {
        .host = sandbox,
        .commands = commands,
        .command_count = LS_COUNT(commands),
        .game = ls_match_game(sandbox->match),
        .run_game = run_game,
    };
    return ls_console_run(&console, line, answer);
}

/* A studio's game gets no frame that a server could not send. Scripts for the built-in game count
 * on starting at frame 1. */
static void seat_players(ls_sandbox *sandbox)
{
    bool at_once = ls_match_game(sandbox->match) == ls_builtin_game();
    ls_event joins[LS_MAX_SEATS];
    uint32_t count = 0;
    size_t bytes = 0;
    for (uint32_t seat = 0; seat < sandbox->seats; seat++) {
        if (!sandbox->players[seat].present)
            continue;
        ls_event event = arrive(sandbox, seat);
        if (!at_once && bytes + ls_event_size(&event) > LS_BASIC_FRAME_EVENT_BYTES) {
            advance(sandbox, joins, count);
            count = 0;
            bytes = 0;
        }
        joins[count++] = event;
        bytes += ls_event_size(&event);
    }
    advance(sandbox, joins, count);
}

ls_sandbox *ls_sandbox_create(ls_match *match)
{
    ls_sandbox *sandbox = ls_alloc(1, sizeof *sandbox);
    sandbox->match = match;
    sandbox->seats = ls_match_header(match)->seats;
    for (uint32_t seat = 0; seat < sandbox->seats; seat++) {
        player *one = &sandbox->players[seat];
        snprintf(one->name, sizeof one->name, "player%u", (uint8_t)seat);
        one->present = true;
    }
    seat_players(sandbox);
    return sandbox;
}

const ls_match *ls_sandbox_match(const ls_sandbox *sandbox)
{
    return sandbox->match;
}

void ls_sandbox_replace_match(ls_sandbox *sandbox, ls_match *match)
{
    uint32_t held[LS_MAX_SEATS];
    memcpy(held, sandbox->held, sizeof held);
    memset(sandbox->held, 0, sizeof held); /* so that nobody moves in the first frame */
    ls_match_destroy(sandbox->match);
    sandbox->match = match;
    seat_players(sandbox);
    memcpy(sandbox->held, held, sizeof held);
}

void ls_sandbox_destroy(ls_sandbox *sandbox)
{
    ls_match_destroy(sandbox->match);
    ls_buffer_free(&sandbox->warnings);
    free(sandbox);
}

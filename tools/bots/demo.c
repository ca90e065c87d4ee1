/* `lockstep demo`: one short match on a real daemon. Every line reports something that the daemon
 * logged or answered, or that a bot saw; if it does not happen, the demo fails. */
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "bots/trial.h"
#include "replay/playback.h"
#include "subcommand.h"

/* The first bot cheats, the second freezes, and the third watches that happen. */
enum { BOTS = 4, SLEEPER = 1, WITNESS = 2 };
enum { FREEZE_MS = 500, PLAY_ON_MS = 2000, CAUGHT_UP_FRAMES = 3, MAX_REPLAY = 256 << 20 };

typedef struct demo {
    ls_trial trial;
    ls_bot_group *group;
    ls_error error;
    bool bots_gone;
    /* From the freeze on: the frames in which the witness saw the sleeper's input made up. */
    uint32_t sleeper_seat, filled, first_filled, last_filled;
    uint32_t command_frame; /* in which the witness got the console's command */
} demo;

LS_PRINTF(2) static void say(const char *topic, const char *format, ...)
{
    ls_buffer text = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&text, format, args);
    va_end(args);
    printf("%-9s %s\n", topic, ls_buffer_text(&text));
    fflush(stdout);
    ls_buffer_free(&text);
}

static void on_frame(void *context, const ls_bot *bot, const ls_frame *frame)
{
    demo *d = context;
    if (bot->plan.number != WITNESS)
        return;
    for (uint32_t i = 0; i < frame->event_count; i++)
        if (frame->events[i].kind == LS_EVENT_ADMIN)
            d->command_frame = frame->number;
    if (d->sleeper_seat == LS_NO_SEAT || !frame->filled[d->sleeper_seat])
        return;
    if (d->filled++ == 0)
        d->first_filled = frame->number;
    d->last_filled = frame->number;
}

static void on_bots_gone(void *context)
{
    ((demo *)context)->bots_gone = true;
}

static bool are_bots_gone(void *context)
{
    return ((demo *)context)->bots_gone;
}

static bool show_room(demo *d)
{
    say("server", "lockstepd is listening on UDP %s", d->trial.udp);
    ls_bot_group_config bots = {
        .count = BOTS, .cheats = 1, .frame = on_frame, .done = on_bots_gone, .context = d};
    d->group = ls_trial_add_bots(&d->trial, &bots, &d->error);
    const cJSON *room = d->group ? ls_trial_event(&d->trial, "room_started", &d->error) : NULL;
    if (room)
        say("room", "%d bots are matched into room %s, in the world '%s'",
            ls_get_int(room, "players", 0), ls_get_string(room, "room"),
            ls_get_string(room, "world"));
    return room != NULL;
}

static bool show_cheat(demo *d)
{
    const cJSON *desync = ls_trial_event(&d->trial, "desync", &d->error);
    if (!desync)
        return false;
    const cJSON *field = ls_get_first(desync, "fields");
    if (!field)
        return LS_FAIL(&d->error, "the referee named no field: %s", ls_get_string(desync, "note"));
    char *server = cJSON_PrintUnformatted(ls_get_item(field, "server"));
    char *client = cJSON_PrintUnformatted(ls_get_item(field, "client"));
    say("referee", "%s is caught at frame %d: %s server %s client %s",
        ls_get_string(desync, "player"), ls_get_int(desync, "frame", 0),
        ls_get_string(field, "name"), server, client);
    cJSON_free(server);
    cJSON_free(client);
    return true;
}

static bool has_caught_up(void *context)
{
    const demo *d = context;
    const ls_bot *sleeper = ls_bot_group_at(d->group, SLEEPER);
    return sleeper && d->filled > 0 && sleeper->status.frame >= d->last_filled + CAUGHT_UP_FRAMES;
}

static bool show_missed_inputs(demo *d)
{
    ls_bot *sleeper = ls_bot_group_at(d->group, SLEEPER);
    if (!sleeper)
        return LS_FAIL(&d->error, "the match ended too soon");
    d->sleeper_seat = sleeper->status.seat;
    ls_bot_freeze(sleeper, FREEZE_MS);
    if (!ls_trial_until(&d->trial, has_caught_up, d, "a frozen bot to catch up", &d->error))
        return false;
    say("late", "%s freezes for %d ms: %u missed inputs are filled in, frames %u to %u",
        sleeper->name, FREEZE_MS, d->filled, d->first_filled, d->last_filled);
    say("", "the others play on, and it has caught up by frame %u", sleeper->status.frame);
    return true;
}

static bool show_command(demo *d, const char *command)
{
    ls_buffer request = {0}, reply = {0};
    ls_print(&request, "{\"command\":\"%s\"}", command);
    bool ran = ls_trial_call(&d->trial, "/v1/command", ls_buffer_text(&request), &reply, &d->error);
    if (ran) {
        cJSON *answer = cJSON_Parse(ls_buffer_text(&reply));
        say("console", "> %s", command);
        for (const char *line = ls_get_string(answer, "text"); *line;) {
            size_t length = strcspn(line, "\n");
            say("", "%.*s", (int)length, line);
            line += length + (line[length] == '\n');
        }
        cJSON_Delete(answer);
    }
    ls_buffer_free(&request);
    ls_buffer_free(&reply);
    return ran;
}

static bool has_command_arrived(void *context)
{
    return ((const demo *)context)->command_frame != 0;
}

static bool show_console(demo *d)
{
    if (!show_command(d, "ci 1001") ||
        !ls_trial_until(&d->trial, has_command_arrived, d, "the command's frame", &d->error))
        return false;
    say("", "it reaches the players in frame %u", d->command_frame);
    return show_command(d, "sia 10");
}

static bool verify(demo *d, ls_bytes file, ls_verification *verdict)
{
    ls_recording recording;
    ls_playback playback;
    if (!ls_recording_read(&recording, file, &d->error))
        return false;
    ls_content *content =
        ls_content_open(d->trial.content->game, recording.opening.content, &d->error);
    bool opened = content && ls_playback_open(&playback, &recording, content, &d->error);
    bool verified = opened && ls_playback_verify(&playback, false, verdict, &d->error);
    if (opened)
        ls_playback_close(&playback);
    ls_content_release(content);
    ls_recording_free(&recording);
    return verified;
}

static bool show_replay(demo *d, const char *path)
{
    ls_buffer file = {0};
    ls_verification verdict;
    bool verified = ls_file_read(path, MAX_REPLAY, &file, &d->error) &&
                    verify(d, ls_buffer_bytes(&file), &verdict);
    if (verified)
        say("replay", "verified: %u frames run again from %zu bytes, to checksum %s",
            verdict.frames, file.size, ls_hex64(verdict.checksum).text);
    ls_buffer_free(&file);
    return verified;
}

static bool show_end(demo *d)
{
    const cJSON *end = ls_trial_event(&d->trial, "room_ended", &d->error);
    if (!end || !ls_trial_until(&d->trial, are_bots_gone, d, "the bots to finish", &d->error))
        return false;
    const ls_bot_stats *stats = ls_bot_group_stats(d->group);
    const char *checksum = ls_get_string(end, "checksum");
    if (stats->room_count != 1 || strcmp(ls_hex64(stats->rooms[0].checksum).text, checksum) != 0)
        return LS_FAIL(&d->error, "the bots did not end on the server's checksum, %s", checksum);
    say("end", "the server and %d bots finish frame %d on checksum %s",
        (int)stats->outcomes[LS_BOT_FINISHED], ls_get_int(end, "frames", 0), checksum);
    return show_replay(d, ls_get_string(end, "replay"));
}

static bool stay(demo *d)
{
    ls_trial *trial = &d->trial;
    if (!ls_trial_add_bots(trial, &(ls_bot_group_config){.count = BOTS, .again = true}, &d->error))
        return false;
    printf("\nThe server stays up, with bots playing, until you press Ctrl-C.\n");
    say("pages", "http://%s/#token=%s", trial->http, trial->token.text);
    say("console", "%s console --http %s --data %s", ls_shipped_program("lockstep").text,
        trial->http, trial->folder.text);
    say("play", "%s --server %s", ls_shipped_program("lockstep-play").text, trial->udp);
    /* From here on the bots are the user's to kick. */
    trial->tolerant = true;
    return ls_trial_pass(trial, UINT64_MAX, &d->error) || trial->interrupted;
}

static bool play(demo *d)
{
    /* Someone who joins later should not have to wait long for a room of their own. */
    static const char *const flags[] = {"--world=arena", "--queue-wait=5s", NULL};
    return ls_trial_open(&d->trial, "builtin", flags, &d->error) && show_room(d) && show_cheat(d) &&
           show_missed_inputs(d) && show_console(d) &&
           ls_trial_pass(&d->trial, PLAY_ON_MS, &d->error) && show_command(d, "close") &&
           show_end(d);
}

int ls_demo_main(int argc, char **argv)
{
    static const ls_option options[] = {
        {"stay", NULL, LS_OPTION_SWITCH, 0, NULL, "Then keep it up, for the console and the pages"},
        {0},
    };
    static const ls_usage usage = {
        "lockstep demo [OPTION]...",
        "Starts a server and bots on free ports, and shows a short match between them.", options};
    bool staying = false;
    int status;
    if (!ls_options_parse(&usage, argc, argv, &staying, NULL, &status))
        return status;

    demo d = {.sleeper_seat = LS_NO_SEAT};
    bool shown = play(&d) && (!staying || stay(&d));
    ls_trial_close(&d.trial);
    if (!shown)
        ls_complain("lockstep demo: %s", d.error.text);
    return shown ? LS_EXIT_OK : LS_EXIT_FAILED;
}

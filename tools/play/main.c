/* The `lockstep-play` program: gives the window a match to join, to watch, to host or to replay. */
#include <sodium.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"
#include "games.h"
#include "host.h"
#include "play/window.h"
#include "playtest.h"
#include "replay/file.h"
#include "streams.h"

typedef struct program {
    const char *server, *server_key, *ticket, *name, *watch;
    bool hosts;
    const char *listen, *world, *save;
    uint32_t room_size, rollback_frames, delay_ms;
    ls_game_choice choice;
    ls_words content_paths, operands;

    ls_chosen_game chosen;
    ls_content *content;
    ls_host *host;
    ls_playtest playtest;
    uint64_t looked_us, saved_us;
    ls_buffer hosting;
    ls_recording_file replay;
    ls_playback playback;
    ls_feed feed;
    ls_error error;
} program;

#define AT(member) offsetof(program, member)

static const ls_option options[] = {
    {"server", "ADDR:PORT", LS_OPTION_TEXT, AT(server), NULL,
     "Join as a guest (default 127.0.0.1:7777)"},
    {"server-key", "HEX", LS_OPTION_TEXT, AT(server_key), NULL,
     "Refuse a server that does not have this key"},
    {"name", "NAME", LS_OPTION_TEXT, AT(name), NULL, "A guest's name"},
    {"watch", "ROOM", LS_OPTION_TEXT, AT(watch), NULL, "Spectate that room, or the 'oldest'"},
    {"ticket", "TICKET", LS_OPTION_TEXT, AT(ticket), NULL, "Play or spectate as a ticket says"},
    {"host", NULL, LS_OPTION_SWITCH, AT(hosts), NULL,
     "Run the room in this process, and play in it"},
    {"listen", "ADDR:PORT", LS_OPTION_TEXT, AT(listen), "127.0.0.1:7777",
     "Where the host listens; 0.0.0.0:7777 lets the LAN in"},
    {"room-size", "N", LS_OPTION_NUMBER, AT(room_size), "1",
     "The players that the host waits for, itself included", 1, LS_MAX_SEATS},
    {"world", "NAME", LS_OPTION_TEXT, AT(world), "valley", "The host's world"},
    {"rollback", "N", LS_OPTION_NUMBER, AT(rollback_frames), "12",
     "Draw up to N frames ahead; 0 predicts only your own pose", 0, LS_MAX_ROLLBACK_FRAMES},
    {"delay", "MS", LS_OPTION_NUMBER, AT(delay_ms), "0",
     "Delay datagrams, each way, to feel a distant server", 0, 5000},
    LS_SAVE_OPTION(AT(save)),
    LS_GAME_OPTIONS(AT(choice)),
    {"content", "DIR", LS_OPTION_LIST, AT(content_paths), NULL,
     "Repeatable; for hosting and for relayed matches (default builtin)"},
    {0},
};

static const ls_usage usage = {
    "lockstep-play [OPTION]... [REPLAY]",
    "Plays, spectates or hosts a match in a window, or shows a replay. F1 lists the keys.",
    options,
    0,
    1,
};

static bool check_choice(program *play)
{
    bool joins = play->server || play->ticket || play->watch || play->server_key;
    if (joins + play->hosts + (play->operands.count > 0) > 1)
        return LS_FAIL(&play->error, "choose one of a server to join, --host and a replay");
    if (play->save && !play->hosts)
        return LS_FAIL(&play->error, "--save is for --host; a server keeps its own saves");
    if (play->ticket && (play->name || play->watch || play->server_key))
        return LS_FAIL(&play->error, "--name, --watch and --server-key are for guests; a ticket "
                                     "says all that itself");
    return true;
}

static bool load_content(program *play)
{
    play->content = ls_game_content_aloud(play->chosen.game, &play->content_paths);
    return play->content || LS_FAIL(&play->error, "the content does not load");
}

static bool join(program *play, const char *server)
{
    ls_client_config config = {
        .size = sizeof config,
        .game = play->chosen.game,
        .ticket = play->ticket,
        .server = server || play->ticket ? server : "127.0.0.1:7777",
        .server_key = play->server_key,
        .name = play->name,
        .watch = play->watch && strcmp(play->watch, "oldest") == 0 ? "" : play->watch,
        .rollback_frames = play->rollback_frames,
    };
    ls_impairment delay = {.delay_ms = play->delay_ms};
    ls_client_extras extras = {play->content, play->delay_ms > 0 ? &delay : NULL};
    return ls_feed_join(&play->feed, config, extras, &play->error);
}

/* Hosts a match like `trial`, which it destroys, and joins it. */
static bool host_match(program *play, ls_match *trial, const char *listen)
{
    ls_content_release(play->content);
    play->content = ls_content_retain(ls_match_content(trial));
    play->host = ls_host_start(&(ls_host_config){trial, listen}, &play->error);
    ls_match_destroy(trial);
    return play->host && join(play, ls_address_text(ls_host_address(play->host)).text);
}

/* The window's own copy of the match has all that the host's has. NULL until it has started. */
static const ls_match *hosted_match(const program *play)
{
    return play->feed.client ? ls_client_confirmed(play->feed.client) : NULL;
}

static void take_up_edits(program *play)
{
    ls_match *next = ls_playtest_next(&play->playtest, hosted_match(play));
    if (!next)
        return;
    ls_address address = ls_host_address(play->host);
    ls_feed_leave(&play->feed);
    ls_host_stop(play->host);
    if (host_match(play, next, ls_address_text(address).text))
        return;
    ls_client_status *status = &play->feed.status;
    *status = (ls_client_status){.state = LS_CLIENT_FAILED, .seat = LS_NO_SEAT};
    ls_text_copy(status->message, sizeof status->message, play->error.text);
}

/* A new match would turn any guests out, so edits are taken up only for a host who plays alone. */
static void follow_playtest(void *context)
{
    enum { SAVE_EVERY_US = 2000000 };
    program *play = context;
    uint64_t now_us = ls_client_now_us();
    if (!play->host || now_us - play->looked_us < LS_PLAYTEST_POLL_MS * UINT64_C(1000))
        return;
    play->looked_us = now_us;
    if (play->room_size == 1)
        take_up_edits(play);
    if (play->playtest.problem[0])
        ls_scene_warn(&play->feed.scene, play->playtest.problem);
    if (now_us - play->saved_us < SAVE_EVERY_US)
        return;
    play->saved_us = now_us;
    ls_error error;
    if (!ls_playtest_save(&play->playtest, hosted_match(play), &error))
        ls_scene_warn(&play->feed.scene, error.text);
}

static bool start_hosting(program *play)
{
    play->playtest = (ls_playtest){
        play->chosen.game, &play->content_paths,    play->world,
        play->room_size,   .save_path = play->save, .has_guests = play->room_size > 1};
    randombytes_buf(&play->playtest.seed, sizeof play->playtest.seed);
    /* Progress is kept by name. This is the name of the sandbox's first player too. */
    play->name = play->name ? play->name : "player0";
    play->feed.before_update = follow_playtest;
    play->feed.context = play;
    ls_match *trial = ls_playtest_start(&play->playtest, &play->error);
    if (!trial && !play->error.text[0])
        return LS_FAIL(&play->error, "the content does not load");
    if (!trial || !host_match(play, trial, play->listen))
        return false;
    ls_address address = ls_host_address(play->host);
    ls_print(&play->hosting, "Hosting %s on %s, for %u.%s", play->world,
             ls_address_text(address).text, play->room_size,
             ls_address_is_loopback(address)
                 ? " Only this machine can join; --listen 0.0.0.0:7777 lets the LAN in."
                 : "");
    fprintf(stderr, "%s\n", ls_buffer_text(&play->hosting));
    return true;
}

/* Which code runs is the user's choice alone, never the file's. */
static bool start_replay(program *play, const char *path)
{
    ls_error *error = &play->error;
    if (!ls_recording_file_open(&play->replay, path, error))
        return false;
    const ls_opening *opening = &play->replay.recording.opening;
    if (!ls_header_suits(&opening->header, play->chosen.game, error))
        return LS_FAIL(error, "%s: %s (--game FILE.so)", path, error->text);
    if (!ls_header_is_relay(&opening->header))
        play->content = ls_content_open(play->chosen.game, opening->content, error);
    else
        load_content(play);
    if (!play->content ||
        !ls_playback_open(&play->playback, &play->replay.recording, play->content, error))
        return LS_FAIL(error, "%s: %s", path, error->text);
    if (!ls_recording_is_whole(&play->replay.recording, error))
        ls_complain("%s: %s", path, error->text);
    ls_feed_replay(&play->feed, &play->playback);
    return true;
}

static bool start(program *play)
{
    play->choice.place = play->hosts ? LS_GAME_FOR_MANY_MATCHES : LS_GAME_FOR_ONE_MATCH;
    play->choice.fatal_in = "lockstep-play";
    if (!ls_chosen_game_open(&play->chosen, &play->choice, &play->error))
        return false;
    if (play->operands.count > 0)
        return start_replay(play, play->operands.at[0]);
    if (play->hosts)
        return start_hosting(play);
    /* A studio's game may be unable to open "no content", and a server will send its own. */
    bool needed = play->content_paths.count > 0 || play->chosen.game == ls_builtin_game();
    return (!needed || load_content(play)) && join(play, play->server);
}

static void finish(program *play)
{
    if (play->feed.playback)
        ls_playback_close(&play->playback);
    ls_feed_close(&play->feed);
    ls_host_stop(play->host);
    ls_recording_file_close(&play->replay);
    ls_content_release(play->content);
    ls_chosen_game_close(&play->chosen);
    ls_playtest_free(&play->playtest);
    ls_buffer_free(&play->hosting);
    ls_words_free(&play->operands);
    ls_options_free(options, play);
}

static int run(program *play)
{
    int status = LS_EXIT_USAGE;
    if (check_choice(play)) {
        bool played = start(play) &&
                      ls_window_run(&play->feed, play->host ? ls_buffer_text(&play->hosting) : NULL,
                                    &play->error);
        ls_error unsaved;
        if (!ls_playtest_save(&play->playtest, hosted_match(play), &unsaved))
            played = LS_FAIL(&play->error, "%s", unsaved.text);
        status = played ? LS_EXIT_OK : LS_EXIT_FAILED;
    }
    if (status != LS_EXIT_OK)
        ls_complain("%s", play->error.text);
    return status;
}

int main(int argc, char **argv)
{
    ls_streams_open();
    if (sodium_init() < 0)
        return LS_EXIT_FAILED;
    static program play;
    int status;
    if (ls_options_parse(&usage, argc, argv, &play, &play.operands, &status))
        status = run(&play);
    finish(&play);
    return ls_streams_close(status);
}

/* The `lockstep-play` program: gives the window a match to join, to watch, to host or to replay. */
#include <sodium.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"
#include "games.h"
#include "host.h"
#include "play/window.h"
#include "replay/file.h"
#include "streams.h"

typedef struct program {
    const char *server, *server_key, *ticket, *name, *watch;
    bool hosts;
    const char *listen, *world;
    uint32_t room_size;
    ls_game_choice choice;
    ls_words content_paths, operands;

    ls_chosen_game chosen;
    ls_content *content;
    ls_host *host;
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
    };
    return ls_feed_join(&play->feed, config, play->content, &play->error);
}

static bool start_hosting(program *play)
{
    const ls_host_config config = {play->content, play->listen, play->world, play->room_size};
    play->host = ls_host_start(&config, &play->error);
    if (!play->host)
        return false;
    ls_address address = ls_host_address(play->host);
    ls_print(&play->hosting, "Hosting %s on %s, for %u.%s", play->world,
             ls_address_text(address).text, play->room_size,
             ls_address_is_loopback(address)
                 ? " Only this machine can join; --listen 0.0.0.0:7777 lets the LAN in."
                 : "");
    fprintf(stderr, "%s\n", ls_buffer_text(&play->hosting));
    return join(play, ls_address_text(address).text);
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
    /* A studio's game may be unable to open "no content", and a server will send its own. */
    bool needed =
        play->hosts || play->content_paths.count > 0 || play->chosen.game == ls_builtin_game();
    if (needed && !load_content(play))
        return false;
    return play->hosts ? start_hosting(play) : join(play, play->server);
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

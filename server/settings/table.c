#include "replay/recording.h"
#include "settings/settings.h"

#define AT(member) offsetof(ls_settings, member)

enum { SECOND = 1000, HOUR = 3600 * SECOND, DAY = 24 * HOUR, MAX_PLAYERS = 4000 };

static const ls_option table[] = {
    {"config", "FILE", LS_OPTION_TEXT, AT(config), NULL, "Read settings from this JSON file"},
    {"listen", "ADDR:PORT", LS_OPTION_TEXT, AT(listen.text), "127.0.0.1:7777",
     "The game's UDP port; port 0 picks a free one"},
    {"advertise", "HOST:PORT", LS_OPTION_TEXT, AT(advertise), NULL,
     "The address in tickets (default the listening one)"},
    {"http", "ADDR:PORT", LS_OPTION_TEXT, AT(http.text), "127.0.0.1:7780",
     "The API, metrics and pages, or off"},
    {"http-cert", "FILE", LS_OPTION_TEXT, AT(http_cert), NULL,
     "Serve HTTPS with this certificate and its chain, as PEM"},
    {"http-key", "FILE", LS_OPTION_TEXT, AT(http_key), NULL,
     "That certificate's private key, as PEM"},
    {"rcon", "ADDR:PORT", LS_OPTION_TEXT, AT(rcon.text), "off", "Source RCON, or off"},
    {"data", "DIR", LS_OPTION_TEXT, AT(data), NULL,
     "Keys, database and replays (default $XDG_STATE_HOME/lockstep)"},
    {"log", "text|json", LS_OPTION_CHOICE, AT(log), "text", "The format of the log, on stderr"},

    {"game", "NAME", LS_OPTION_LIST, AT(games), "builtin",
     "builtin, relay, a .so or a worker; repeat it for more builds"},
    {"content", "DIR", LS_OPTION_LIST, AT(content), "builtin",
     "Repeatable; later definitions replace earlier ones"},
    {"world", "NAME", LS_OPTION_TEXT, AT(world), "valley", "For rooms that name no other"},
    {"tick-rate", "HZ", LS_OPTION_NUMBER, AT(tick_hz), NULL,
     "Frames a second (default the game's own, or 30)", LS_MIN_TICK_HZ, LS_MAX_TICK_HZ},

    {"rooms-per-worker", "N", LS_OPTION_NUMBER, AT(rooms_per_worker), "1",
     "Rooms that share a process; 0 runs a .so in the daemon", 0, MAX_PLAYERS},
    {"step-limit", "TIME", LS_OPTION_DURATION, AT(workers.step_ms), "10s",
     "How long a worker may take over a hook; 0 is no limit", 0, DAY},
    {"load-limit", "TIME", LS_OPTION_DURATION, AT(workers.load_ms), "1m",
     "The same for create, load and open_content", 0, DAY},
    {"worker-memory", "MB", LS_OPTION_NUMBER, AT(workers.megabytes), "2048",
     "How much memory a worker may hold; 0 is no limit", 0, UINT32_MAX},

    {"room-size", "N", LS_OPTION_NUMBER, AT(queue.room_size), "4",
     "Players that the queue puts in a room", 1, LS_MAX_SEATS},
    {"queue-wait", "TIME", LS_OPTION_DURATION, AT(queue.wait_ms), "30s",
     "Start short-handed after this wait; 0 never does", 0, DAY},
    {"rating-window", "N", LS_OPTION_NUMBER, AT(queue.window), "100",
     "How far from the longest waiter's rating others may be", 0, INT32_MAX},
    {"rating-widening", "N", LS_OPTION_NUMBER, AT(queue.widening_per_s), "25",
     "How much that window grows each second", 0, 1000000},

    {"match-frames", "N", LS_OPTION_NUMBER, AT(room.match_frames), "0",
     "End a match after N frames; 0 leaves it to the game", 0, LS_MAX_RECORDED_FRAMES - 1},
    {"late", "empty|repeat|wait", LS_OPTION_CHOICE, AT(room.late), "empty",
     "What becomes of a frame whose input is late"},
    {"late-wait", "TIME", LS_OPTION_DURATION, AT(room.wait_ms), "5s",
     "How long --late wait holds a room for one player", 100, HOUR},
    {"start-wait", "TIME", LS_OPTION_DURATION, AT(room.start_ms), "10s",
     "How long the first player in a room waits for the others", 0, HOUR},
    {"silence", "TIME", LS_OPTION_DURATION, AT(room.silence_ms), "5s",
     "A player who is silent this long has left", 100, HOUR},
    {"grace", "TIME", LS_OPTION_DURATION, AT(room.grace_ms), "30s",
     "How long an absent player keeps the seat", 100, DAY},
    {"spectator-delay", "TIME", LS_OPTION_DURATION, AT(room.spectator_delay_ms), "0",
     "How far behind spectators are held", 0, 600 * SECOND},
    {"checksum-every", "N", LS_OPTION_NUMBER, AT(room.checksum_every), "15",
     "Frames between checks", 1, LS_MAX_CHECKSUM_EVERY},
    {"strikes", "N", LS_OPTION_NUMBER, AT(room.strikes), "3",
     "Mismatches that remove a player; 0 removes no one", 0, 1000},
    {"snapshot-every", "N", LS_OPTION_NUMBER, AT(room.snapshot_every), "1800",
     "Frames between a replay's snapshots; 1 to hunt a desync", 0, LS_MAX_RECORDED_FRAMES - 1},

    {"guests", "auto|on|off", LS_OPTION_CHOICE, AT(guests), "auto",
     "Admit players with no ticket; auto does on loopback"},
    {"max-players", "N", LS_OPTION_NUMBER, AT(max_players), "1024",
     "Capacity: those who wait, play or watch", 1, MAX_PLAYERS},
    {"max-load", "PERCENT", LS_OPTION_NUMBER, AT(max_load_percent), "70",
     "Open no room while the loop or the workers are busier", 1, 100},
    {"trusted-keys", "FILE", LS_OPTION_TEXT, AT(trusted_keys), NULL,
     "Public keys whose tickets are accepted, one a line"},
    {"ticket-life", "TIME", LS_OPTION_DURATION, AT(ticket_life_ms), "10m",
     "How long the API's tickets are good", SECOND, 30u * DAY},

    {"result-url", "URL", LS_OPTION_TEXT, AT(result_url), NULL, "Post each signed result here"},
    {"replay-days", "N", LS_OPTION_NUMBER, AT(replay_days), "0",
     "Remove replays older than this; 0 keeps all", 0, 100000},
    {"replay-megabytes", "N", LS_OPTION_NUMBER, AT(replay_megabytes), "0",
     "Remove the oldest replays beyond this; 0 keeps all", 0, UINT32_MAX},
    {"drain-limit", "TIME", LS_OPTION_DURATION, AT(drain_ms), "30m",
     "How long draining waits before it closes the rooms", 0, DAY},
    {0},
};

const ls_option *ls_settings_table(void)
{
    return table;
}

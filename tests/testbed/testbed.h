/* The real lobby, rooms, links and client sessions in one process, on a made-up clock, network and
 * disk. All that happens follows from the seed.
 *
 * Whatever the test, the bed itself fails it if two clients run different frames of one number, if
 * a crash changes a frame that was seen, or if a message is too large for a datagram. */
#pragma once

#include "base/random.h"
#include "link/link.h"
#include "lobby/lobby.h"
#include "replay/recording.h"
#include "session/session.h"
#include "testbed/toy.h"

enum { BED_MAX_CLIENTS = 160, BED_MAX_ROOMS = 8, BED_MAX_LIVES = 64, BED_CONNECTIONS = 256 };

enum { BED_MAX_MACHINES = 4 };

#define BED_WALL_S 1800000000u

typedef struct testbed testbed;

/* Each way. */
typedef struct bed_path {
    uint32_t delay_us, jitter_us;
    uint32_t loss_ppm, repeat_ppm;
    uint64_t cut_until_us;
    uint32_t bytes_per_second, mtu; /* of IP packets; 0 for no limit */
} bed_path;

/* The datagrams that have reached one end, and that it has not yet read. */
typedef struct bed_queue {
    struct bed_packet *first, *last;
} bed_queue;

/* A fleet's end of the network: see fleet.h. */
typedef struct bed_machine {
    bed_queue arrived;
    bool up;
} bed_machine;

typedef struct bed_client {
    testbed *bed;
    ls_client_session_config config; /* may be changed before it starts */
    ls_client_session *session;
    bool speaks_protocol1;
    bool mute; /* it connects, and then says nothing of its own */
    bed_path path;
    uint32_t source;   /* the last byte of its IP address; 0 for loopback */
    int32_t skew_ppm;  /* of its clock */
    uint32_t every_us; /* how often its engine calls; 0 for whenever there is work */
    uint32_t buttons;  /* what it picks from; or holds, once `config.sample` is cleared */
    uint32_t still;    /* a bit for each word that it picks only once */
    bool restless;     /* it picks anew for every frame */
    uint64_t frozen_until_us;
    uint32_t first_machine; /* of a fleet: the one that it is given */
    uint64_t cut_from_until_us[BED_MAX_MACHINES];
    bool tampers; /* the path flips a bit of the next datagram that it sends */

    uint32_t frames_run, cues;
    uint32_t latencies_ms[1024]; /* how many inputs took that long */
    uint64_t datagrams_down, datagrams_up, bytes_down, bytes_up;
    const char *data; /* for its seat, in a room that is opened for it */
    ls_buffer said;   /* its first datagrams, as blobs */

    ls_link *link;
    struct bed_old_link *old_link;
    ls_transport transport;
    uint32_t moves;
    uint32_t life_heard, life_reached; /* the server's: in the last datagram, and handshake */
    uint64_t bottleneck_free_us[2];
    bed_queue arrived;
    uint64_t epoch_us, called_us;
    uint32_t words[LS_MAX_INPUT_WORDS];
} bed_client;

typedef struct bed_room {
    char id[LS_ROOM_ID_BYTES];
    ls_buffer content, journal;
    size_t uncommitted; /* the journal's last bytes */
    size_t synced;      /* how much of it would outlast a power cut */
    uint64_t synced_us;
    bool full; /* the disk is */
    uint32_t notices[LS_NOTICE_ENDED + 1];
    uint32_t desyncs[LS_MAX_SEATS];
    ls_buffer log;      /* each desync, suspicion, fault, refusal and checkpoint, as a line */
    ls_room_info final; /* once ended */
    ls_buffer report;

    ls_buffer seen; /* a hash for each frame that any client ran */
    /* For each life of the server, the first of its frames that a crash lost; 0 if none. */
    uint32_t first_lost[BED_MAX_LIVES];
} bed_room;

/* How the server's games run. Zeroed, they answer at once. */
typedef struct bed_workers {
    uint32_t hook_us[LS_HOOK_COUNT]; /* how long each request takes */
    uint32_t jitter_us;              /* and up to this much more */
    uint64_t stalled_until_us;
    ls_hook fatal_hook; /* which crashes from `fatal_frame` on */
    uint32_t fatal_frame;

    uint32_t asked[LS_HOOK_COUNT];
    struct bed_runner *runners;
} bed_workers;

struct testbed {
    ls_random random;
    uint64_t now_us;
    uint64_t traffic; /* a hash of every message that was sent, and when */

    /* These may be changed before the server starts. */
    ls_lobby_settings settings;
    ls_room_settings room_settings;
    const ls_game *server_game;
    ls_buffer content, progress;
    uint32_t tick_hz;
    const char *save, *options;
    const ls_game *client_game; /* of clients that are added; default the toy */
    bool real_enet; /* its clock is then set to the bed's, and a run repeats only nearly */

    ls_lobby *lobby; /* NULL while the server is down */
    ls_signer signer;
    ls_key_ring ring;
    ls_content *opened;
    uint32_t life;
    uint64_t stalled_until_us;
    bed_workers workers;
    bool bulk_is_stuck; /* as if no client acknowledged anything */
    bool dies_in_write; /* part of the next write reaches the disk, and nothing more happens */
    bool dying;
    bed_queue arrived;
    ls_link *link;

    /* In place of that server. */
    struct bed_fleet *fleet;
    uint64_t (*run_fleet)(testbed *bed);
    bed_machine machines[BED_MAX_MACHINES];
    bool may_lose_frames; /* so that the bed does not compare them */

    bed_client clients[BED_MAX_CLIENTS];
    uint32_t client_count;
    bed_room rooms[BED_MAX_ROOMS];
    uint32_t room_count;

    struct bed_packet **packets; /* a heap */
    size_t packet_count, packet_capacity;
    uint64_t packets_made;
};

/* Guests are queued into rooms of `room_size`. */
testbed *bed_create(uint64_t seed, uint32_t room_size);
void bed_destroy(testbed *bed);

/* Adds a guest who plays at random. The server, and each client, starts at the next run. */
bed_client *bed_add_client(testbed *bed);
void bed_run(testbed *bed, uint32_t ms);
/* Adds guests until the room is full, and runs until they have played for a few seconds. */
void bed_play(testbed *bed);
/* Runs until every client has ended or failed and no room is left, or fails the test. */
void bed_finish(testbed *bed);

ls_client_status bed_status(const bed_client *client);
/* The client's own character, and the server's view of its seat. */
const toy_player *bed_player(const bed_client *client);
ls_seat_info bed_seat(const bed_client *client);
void bed_cheat(bed_client *client);
uint32_t bed_median_latency_ms(const bed_client *client);
uint64_t bed_client_now_us(const bed_client *client);
/* The process dies, and another starts with the same keys. */
void bed_restart_client(bed_client *client);

/* server.c */

void bed_start_server(testbed *bed);
/* A power cut also loses some of what was not synced. The server stays down until started. */
void bed_crash_server(testbed *bed, bool power_cut);
/* The oldest room, and its newest frame. */
ls_room *bed_live_room(const testbed *bed);
uint32_t bed_frame(const testbed *bed);
uint64_t bed_farewells(const testbed *bed, ls_reason reason);
/* Claims for `client`, good for an hour, for it to be given by `bed_give_ticket`. */
ls_claims bed_claims(const bed_client *client, const char *room);
void bed_give_ticket(bed_client *client, ls_claims claims, const ls_signer *signer);
/* Opens a room for the first `count` clients, and gives them its tickets. */
ls_room *bed_open_room(testbed *bed, uint32_t count);
/* Checks that the room ended, and that its replay verifies and holds the frames that were seen. */
void bed_check_replay(const bed_room *room);
/* Appends the replay of what its journal holds so far. */
void bed_write_replay(const bed_room *room, ls_buffer *replay);

/* runner.c */

/* `how` is LS_RUNNER_FAILED or LS_RUNNER_LOST. */
void bed_kill_workers(testbed *bed, ls_runner_state how);

/* network.c */

/* What is on its way to the old one is lost. */
void bed_change_address(bed_client *client);
/* Sends from the client's address, behind its link's back. */
void bed_send_datagram(bed_client *client, ls_bytes datagram);

/* ends.c */

/* The client loses its connection, and the server is not told. */
void bed_sever(bed_client *client);
/* Sends on the client's connection, behind its session's back. */
void bed_inject(bed_client *client, uint32_t channel, ls_bytes message);

/* nonsense.c */

/* Sends a well-sealed message that is nearly right, from a client's netchan or from a server's. */
void bed_send_nonsense(testbed *bed, ls_netchan *netchan, bool from_client);

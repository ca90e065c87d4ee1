#include "bench/reference.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "base/memory.h"
#include "bots/trial.h"

/* It wakes as often as the daemon does. */
enum { SLOTS = 16, ROOMS_A_SLOT = 13 };
enum { HANDSHAKE_EVERY_MS = 20, HANDSHAKES_AT_ONCE = 50, JOIN_TIMEOUT_MS = 60000 };

typedef struct player_group player_group;

typedef struct player {
    player_group *group;
    void *client;
    uv_poll_t poll;
    bool playing;
} player;

struct player_group {
    const ls_reference_server *kind;
    uv_loop_t loop;
    uv_timer_t timer;
    ls_meter meter;
    player *players;
    uint32_t connected, playing;
};

static void send_frame(const ls_reference_server *kind, void *server, uint32_t first,
                       uint32_t number, const uint32_t *words)
{
    uint8_t frame[LS_REFERENCE_FRAME_BYTES];
    ls_store_u32(frame, number);
    for (size_t seat = 0; seat < LS_METER_ROOM_SIZE; seat++)
        ls_store_u32(frame + 4 + 4 * seat, words[first + seat]);
    kind->send(server, first, (ls_bytes){frame, sizeof frame});
}

_Noreturn static void serve(const ls_reference_server *kind, void *server, uint32_t players)
{
    uint32_t *words = ls_alloc(players, sizeof *words);
    uint32_t rooms = players / LS_METER_ROOM_SIZE;
    uint32_t slots = LS_MIN((rooms + ROOMS_A_SLOT - 1) / ROOMS_A_SLOT, SLOTS);
    struct timespec start;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (uint64_t turn = 0;; turn++) {
        uint64_t due_ns = (uint64_t)start.tv_nsec + turn * 1000000000 / LS_METER_HZ / slots;
        struct timespec due = {start.tv_sec + (time_t)(due_ns / 1000000000),
                               (long)(due_ns % 1000000000)};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
        kind->receive(server, words);
        for (uint32_t room = (uint32_t)(turn % slots); room < rooms; room += slots)
            send_frame(kind, server, room * LS_METER_ROOM_SIZE, (uint32_t)(turn / slots), words);
        kind->flush(server);
    }
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    player *own = poll->data;
    if (own->group->kind->play(own->client, &own->group->meter) && !own->playing) {
        own->playing = true;
        own->group->playing++;
    }
}

static void on_time_up(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static bool run_for(void *context, uint32_t time_ms, ls_error *error)
{
    (void)error;
    player_group *group = context;
    uv_timer_start(&group->timer, on_time_up, time_ms, 0);
    uv_run(&group->loop, UV_RUN_DEFAULT);
    return true;
}

static bool connect_all(player_group *group, uint16_t port, ls_error *error)
{
    for (; group->connected < group->meter.players; group->connected++) {
        player *own = &group->players[group->connected];
        int descriptor;
        *own = (player){group, group->kind->connect(port, group->connected, &descriptor)};
        if (!own->client)
            return LS_FAIL(error, "cannot open a player's socket: %s", strerror(errno));
        uv_poll_init_socket(&group->loop, &own->poll, descriptor);
        own->poll.data = own;
        uv_poll_start(&own->poll, UV_READABLE, on_readable);
    }
    return true;
}

static bool join_all(player_group *group, ls_error *error)
{
    for (uint32_t waited_ms = 0; group->playing < group->connected;
         waited_ms += HANDSHAKE_EVERY_MS) {
        if (waited_ms > JOIN_TIMEOUT_MS)
            return LS_FAIL(error, "only %u of %u players got in", group->playing, group->connected);
        for (uint32_t i = 0, handshakes = 0;
             i < group->connected && handshakes < HANDSHAKES_AT_ONCE; i++) {
            if (!group->players[i].playing) {
                group->kind->handshake(group->players[i].client);
                handshakes++;
            }
        }
        run_for(group, HANDSHAKE_EVERY_MS, error);
    }
    return true;
}

static void close_players(player_group *group)
{
    for (uint32_t i = 0; i < group->connected; i++) {
        uv_close((uv_handle_t *)&group->players[i].poll, NULL);
        group->kind->disconnect(group->players[i].client);
    }
    uv_close((uv_handle_t *)&group->timer, NULL);
    uv_run(&group->loop, UV_RUN_DEFAULT);
    uv_loop_close(&group->loop);
    ls_meter_close(&group->meter);
    free(group->players);
}

bool ls_reference_measure(const ls_reference_server *kind, uint32_t players, uint32_t seconds,
                          ls_measurement *measurement, ls_error *error)
{
    uint16_t port;
    if (!ls_allow_sockets(players, error))
        return false;
    void *server = kind->listen(players, &port);
    if (!server)
        return LS_FAIL(error, "cannot listen on loopback: %s", strerror(errno));
    pid_t child = ls_fork_dependant();
    if (child == 0)
        serve(kind, server, players);
    kind->close(server);
    if (child < 0)
        return LS_FAIL(error, "cannot start a process");

    player_group group = {.kind = kind, .players = ls_alloc(players, sizeof(player))};
    uv_loop_init(&group.loop);
    uv_timer_init(&group.loop, &group.timer);
    ls_meter_open(&group.meter, players);
    bool measured =
        connect_all(&group, port, error) && join_all(&group, error) &&
        ls_meter_read(&group.meter, child, seconds, run_for, &group, measurement, error);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    close_players(&group);
    return measured;
}

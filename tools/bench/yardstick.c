#include "bench/yardstick.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

#include "base/memory.h"
#include "bots/trial.h"

enum { SLOTS = 16, KNOCK_EVERY_MS = 20, KNOCKS_AT_ONCE = 50, PATIENCE_MS = 60000 };

typedef struct crowd crowd;

typedef struct player {
    crowd *all;
    void *client;
    uv_poll_t poll;
    bool playing;
} player;

struct crowd {
    const ls_yardstick *kind;
    uv_loop_t loop;
    uv_timer_t timer;
    ls_meter meter;
    player *players;
    uint32_t connected, playing;
};

static void send_frame(const ls_yardstick *kind, void *server, uint32_t first, uint32_t number,
                       const uint32_t *words)
{
    uint8_t frame[LS_YARDSTICK_FRAME_BYTES];
    ls_store_u32(frame, number);
    for (size_t seat = 0; seat < LS_METER_ROOM_SIZE; seat++)
        ls_store_u32(frame + 4 + 4 * seat, words[first + seat]);
    kind->send(server, first, (ls_bytes){frame, sizeof frame});
}

_Noreturn static void serve(const ls_yardstick *kind, void *server, uint32_t players)
{
    uint32_t *words = ls_alloc(players, sizeof *words);
    uint32_t rooms = players / LS_METER_ROOM_SIZE, slots = LS_MIN(rooms, SLOTS);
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
    if (own->all->kind->play(own->client, &own->all->meter) && !own->playing) {
        own->playing = true;
        own->all->playing++;
    }
}

static void on_time_up(uv_timer_t *timer)
{
    uv_stop(timer->loop);
}

static bool pass(void *context, uint32_t time_ms, ls_error *error)
{
    (void)error;
    crowd *all = context;
    uv_timer_start(&all->timer, on_time_up, time_ms, 0);
    uv_run(&all->loop, UV_RUN_DEFAULT);
    return true;
}

static bool connect_all(crowd *all, uint16_t port, ls_error *error)
{
    for (; all->connected < all->meter.players; all->connected++) {
        player *own = &all->players[all->connected];
        int descriptor;
        *own = (player){all, all->kind->connect(port, all->connected, &descriptor)};
        if (!own->client)
            return LS_FAIL(error, "cannot open a player's socket: %s", strerror(errno));
        uv_poll_init_socket(&all->loop, &own->poll, descriptor);
        own->poll.data = own;
        uv_poll_start(&own->poll, UV_READABLE, on_readable);
    }
    return true;
}

static bool get_in(crowd *all, ls_error *error)
{
    for (uint32_t waited_ms = 0; all->playing < all->connected; waited_ms += KNOCK_EVERY_MS) {
        if (waited_ms > PATIENCE_MS)
            return LS_FAIL(error, "only %u of %u players got in", all->playing, all->connected);
        for (uint32_t i = 0, knocks = 0; i < all->connected && knocks < KNOCKS_AT_ONCE; i++) {
            if (!all->players[i].playing) {
                all->kind->knock(all->players[i].client);
                knocks++;
            }
        }
        pass(all, KNOCK_EVERY_MS, error);
    }
    return true;
}

static void disperse(crowd *all)
{
    for (uint32_t i = 0; i < all->connected; i++) {
        uv_close((uv_handle_t *)&all->players[i].poll, NULL);
        all->kind->hang_up(all->players[i].client);
    }
    uv_close((uv_handle_t *)&all->timer, NULL);
    uv_run(&all->loop, UV_RUN_DEFAULT);
    uv_loop_close(&all->loop);
    ls_meter_close(&all->meter);
    free(all->players);
}

bool ls_yardstick_measure(const ls_yardstick *kind, uint32_t players, uint32_t seconds,
                          ls_reading *reading, ls_error *error)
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

    crowd all = {.kind = kind, .players = ls_alloc(players, sizeof(player))};
    uv_loop_init(&all.loop);
    uv_timer_init(&all.loop, &all.timer);
    ls_meter_open(&all.meter, players);
    bool measured = connect_all(&all, port, error) && get_in(&all, error) &&
                    ls_meter_read(&all.meter, child, seconds, pass, &all, reading, error);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    disperse(&all);
    return measured;
}

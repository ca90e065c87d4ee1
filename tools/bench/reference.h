/* The servers that the daemon is compared with. Neither has a game, a referee, encryption or a
 * journal, and both share one loop, which is as frugal as spreading the rooms over the frame
 * allows: sleep until some rooms are due, read all that has come, send their frames.
 *
 * Their players have a socket each, as the bots do, and answer each frame with an input. */
#pragma once

#include "base/bytes.h"
#include "bench/meter.h"

enum {
    /* An input is the player's number and a word; a frame is its number and the room's words. */
    LS_REFERENCE_INPUT_BYTES = 8,
    LS_REFERENCE_FRAME_BYTES = 4 + 4 * LS_METER_ROOM_SIZE,
    LS_REFERENCE_SOCKET_BYTES = 8 << 20, /* asked for; the kernel may grant less */
};

typedef struct ls_reference_server {
    /* The server. `listen` gives NULL if it cannot. */
    void *(*listen)(uint32_t players, uint16_t *port);
    /* Reads all that has come, and keeps each player's last word in `words`. */
    void (*receive)(void *server, uint32_t *words);
    /* To the room of the players from `first` on. It may wait for `flush`. */
    void (*send)(void *server, uint32_t first, ls_bytes frame);
    void (*flush)(void *server);
    void (*close)(void *server);

    /* A player. `connect` gives NULL if it cannot. */
    void *(*connect)(uint16_t port, uint32_t player, int *descriptor);
    /* Tries to get in; called now and then until the first frame. */
    void (*handshake)(void *client);
    /* Answers and meters each frame that has come, and gives whether there was any. */
    bool (*play)(void *client, ls_meter *meter);
    void (*disconnect)(void *client);
} ls_reference_server;

/* Bare UDP in batches: one datagram each way for each player and frame, and no answer to loss. */
extern const ls_reference_server ls_reference_floor;
/* Stock ENet, with reliable inputs and frames. */
extern const ls_reference_server ls_reference_reliable;

static inline void ls_reference_write_input(uint8_t *input, uint32_t player, uint32_t word)
{
    ls_store_u32(input, player);
    ls_store_u32(input + 4, word);
}

bool ls_reference_measure(const ls_reference_server *kind, uint32_t players, uint32_t seconds,
                          ls_measurement *measurement, ls_error *error);

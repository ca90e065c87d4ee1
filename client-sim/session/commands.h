/* A player's commands, from being accepted until no crash of the server can lose them.
 *
 *    first          confirmed   run            sent           first + count
 *      |                |        |              |               |
 *      '- in the match -'- in a -'- on its way -'--- waiting ---'
 *                         frame
 *
 * Both ends count a seat's commands from the start of the match, and a new session sends again
 * those that its welcome does not count. So each runs once, in order. */
#pragma once

#include "base/rate.h"
#include "game/limits.h"
#include "wire/datagrams.h"

typedef struct ls_kept_command {
    uint32_t frame; /* that it is meant for; once it has run, a later one */
    ls_buffer data;
} ls_kept_command;

/* Zeroed, it is empty. */
typedef struct ls_commands {
    ls_limits limits;
    ls_rate budget;
    uint32_t first, confirmed, run, sent;
    uint32_t run_frame; /* the first `run` are in the frames up to this */
    ls_kept_command *kept;
    size_t count, capacity;

    /* This session's. */
    ls_rate pace;
    ls_buffer stream; /* what the server has not acknowledged */
    ls_resender resender;
} ls_commands;

void ls_commands_free(ls_commands *commands);
/* For a new session, whose server has taken that many of the seat's commands. */
void ls_commands_restart(ls_commands *commands, ls_limits limits, uint32_t taken);

/* The size of the largest that may be added now. */
uint32_t ls_commands_space(const ls_commands *commands, uint64_t now_us);
bool ls_commands_add(ls_commands *commands, ls_bytes data, uint32_t frame, uint64_t now_us);

/* Whether any has yet to run. */
static inline bool ls_commands_are_open(const ls_commands *commands)
{
    return commands->run < commands->first + commands->count;
}

static inline const ls_kept_command *ls_commands_at(const ls_commands *commands, uint32_t number)
{
    return &commands->kept[number - commands->first];
}

/* What the next uplinks carry. */
ls_round ls_commands_round(ls_commands *commands, uint64_t now_us);
/* All that the server may lack, for a client that is leaving. */
ls_round ls_commands_last_round(ls_commands *commands, uint64_t now_us);
/* Cuts off a round's next piece. */
ls_piece ls_commands_piece(const ls_commands *commands, ls_round *round, size_t limit);
/* False if the server claims more than it was sent. */
bool ls_commands_take_ack(ls_commands *commands, const ls_downlink *downlink);

/* The confirmed match has run `frame`, which had `count` of this seat's commands. */
void ls_commands_confirm(ls_commands *commands, uint32_t frame, uint32_t count);

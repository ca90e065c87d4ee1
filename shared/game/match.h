/* A running game, with the defaults that game.h promises for the hooks that it leaves out. */
#pragma once

#include "game/content.h"
#include "game/header.h"

typedef struct ls_match ls_match;

/* A header for a new match of this content's game, by the content's rules. The caller still sets
 * `seats`, `seed` and `world`, and `tick_hz` if it wants other than the game's own rate or 30. */
ls_header ls_match_header_for(const ls_content *content, ls_bytes progress);

/* Gives a match of `content->game` at frame 0. It retains `content` and copies the rest. Gives NULL
 * and a reason if the header names another game, rules, rate, content or progress, or if the game
 * refuses. A relay's header suits any game and content, which play by their newest rules. */
ls_match *ls_match_create(ls_content *content, const ls_header *header, ls_bytes progress,
                          ls_error *error);
/* Accepts NULL. */
void ls_match_destroy(ls_match *match);

/* `frame` must be the next one, with the header's count of seats. */
void ls_match_step(ls_match *match, const ls_frame *frame);
/* Runs a frame with no input and no event. */
void ls_match_step_idle(ls_match *match);
uint32_t ls_match_frame(const ls_match *match);
/* In a relayed room it is always `ls_hash(snapshot, 0)`, which a server with no game can check. */
uint64_t ls_match_checksum(ls_match *match);
/* What the last checksum hashed; nothing if the game has a checksum of its own. */
ls_bytes ls_match_hashed_state(const ls_match *match);

/* Appends the state. */
void ls_match_save(const ls_match *match, ls_buffer *snapshot);
/* After a refusal, only load again or destroy. */
bool ls_match_load(ls_match *match, uint32_t frame, ls_bytes snapshot);

/* Gives `to` the state and frame of `from`. False, with no change, if the game has no `copy`. */
bool ls_match_copy(ls_match *to, const ls_match *from);

bool ls_match_over(const ls_match *match);
/* Appends the game's JSON, or nothing if it gives no results. */
void ls_match_result(const ls_match *match, ls_buffer *json);
/* Appends what outlasts the match. False if the game keeps nothing. */
bool ls_match_persist(const ls_match *match, ls_buffer *progress);
uint32_t ls_match_checkpoints(const ls_match *match);

/* One use of the game's console command number `index`. Its `run` is given the first member. */
typedef struct ls_command_use {
    ls_game_call call;
    uint32_t index;
} ls_command_use;

/* What a command wrote. Zeroed, it is empty. */
typedef struct ls_command_output {
    ls_buffer text, json, event;
} ls_command_output;

/* Points the sinks of `use` at `output`, and runs it. */
bool ls_match_command(const ls_match *match, ls_command_use use, ls_command_output *output);
void ls_command_output_free(ls_command_output *output);

/* Sets a seat's words, with only legal bits. */
void ls_match_bot_input(const ls_match *match, uint32_t seat, ls_bot_memory *memory,
                        uint32_t *words);
/* Appends nothing if the bot has no command. */
void ls_match_bot_command(const ls_match *match, uint32_t seat, ls_bot_memory *memory,
                          ls_sink command);
void ls_match_cheat(ls_match *match, uint32_t seat);

const ls_header *ls_match_header(const ls_match *match);
ls_content *ls_match_content(const ls_match *match);
ls_bytes ls_match_progress(const ls_match *match);
/* The match that a game's `create` is being called for. */
const ls_match *ls_match_of_setup(const ls_setup *setup);

/* For the other hooks: `ls_match_game(match)->view(ls_match_state(match), ...)`. */
const ls_game *ls_match_game(const ls_match *match);
const void *ls_match_state(const ls_match *match);

/* The two ways in which something is made known. An ls_sim_event is inside the game: it waits in
 * the state, first in and first out, until ls_on_event hands it to every module. A cue is output
 * for those who draw the game, and changes nothing. */
#pragma once

#include "builtin/sim/state/entity.h"

/* Any more wait for the next frame. */
enum { LS_EVENTS_PER_FRAME = 1024 };

/* Queues it. False, and counted, if the queue is full. */
bool ls_post(ls_sim *sim, ls_sim_event event);

/* Posts an event at its source's place. Either entity may be NULL. */
void ls_raise(ls_sim *sim, ls_name name, const ls_entity *source, const ls_entity *target,
              int32_t value);

void ls_deliver_events(ls_sim *sim);

enum { LS_REMEMBERED_CUES = 64 };

typedef struct ls_cue_note {
    ls_name kind;
    ls_name text; /* its value, or 0 if that is `number` */
    int32_t number;
    int32_t subject; /* a GUID, or 0 */
    int32_t player;  /* one more than the seat that it is for; 0 for all */
    /* Everyone gets it, but only `player` remembers it, as with a step or a blow: those would soon
     * crowd everything else out. */
    bool ambient;
    int32_t frame; /* set by ls_show */
} ls_cue_note;

void ls_show(ls_sim *sim, ls_cue_note cue);

/* The same, for the player who drives `entity`, if any does. */
static inline void ls_show_to(ls_sim *sim, const ls_entity *entity, ls_cue_note cue)
{
    cue.player = ls_seat_of(sim, entity) + 1;
    if (cue.player)
        ls_show(sim, cue);
}

/* The same as an ambient cue about `entity`, which only its own player remembers. */
static inline void ls_show_about(ls_sim *sim, const ls_entity *entity, ls_cue_note cue)
{
    cue.subject = entity->guid;
    cue.player = ls_seat_of(sim, entity) + 1;
    cue.ambient = true;
    ls_show(sim, cue);
}

/* Fills `cues` with the last that the seat got, oldest first, and gives their count. */
int32_t ls_recent_cues(const ls_sim *sim, int32_t seat, ls_cue_note cues[LS_REMEMBERED_CUES]);

/* For ls_game.cue. */
bool ls_cue_of_step(const ls_sim *sim, uint32_t index, ls_cue *cue);

void ls_cues_open(ls_sim *sim);
void ls_cues_begin_step(ls_sim *sim);
void ls_cues_forget(ls_sim *sim);
void ls_cues_copy(ls_sim *to, const ls_sim *from);
void ls_cues_close(ls_sim *sim);

/* Ends the match, unless it has ended. `outcome` goes into the result. */
static inline void ls_end_match(ls_sim *sim, ls_name outcome)
{
    if (!sim->status->outcome)
        sim->status->outcome = outcome;
}

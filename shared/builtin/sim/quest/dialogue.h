/* Dialogues: lines that a player steps through, and the choices that come with the last of them.
 * While a seat is in one it has a row of `conversation`, and its list's buttons are the
 * dialogue's. */
#pragma once

#include "builtin/sim/state/events.h"

/* Begins the first branch that holds for a player, in place of any that they are in. `subject` is
 * whom it is with, or NULL, and `group` hears their choice. False if nothing is said. */
bool ls_dialogue_begin(ls_sim *sim, int32_t seat, int32_t dialogue, const ls_entity *subject,
                       int32_t group);

/* Those whose conditions hold now. There are none before the last line. */
typedef struct ls_choices {
    const ls_choice_def *at[LS_MAX_CHOICES];
    int32_t count;
    int32_t selected; /* -1 if there are none */
} ls_choices;

/* Of a seat that is in a conversation. */
const ls_line_def *ls_line_of(const ls_sim *sim, int32_t seat);
ls_choices ls_choices_of(const ls_sim *sim, int32_t seat);
/* The line's speaker, or else the name of whom it is with; 0 if there is neither. */
ls_name ls_speaker_of(const ls_sim *sim, int32_t seat);
void ls_converse(ls_sim *sim, int32_t seat, uint32_t word, uint32_t pressed);

/* Ends those whose player was hit, has left, or has walked off. */
void ls_conversations_advance(ls_sim *sim);

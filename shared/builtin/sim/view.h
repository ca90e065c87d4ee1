/* The state as JSON, for those who draw it and for the console. docs/content.md gives the members.
 * Wherever a seat is asked for, -1 is one who sees everything. */
#pragma once

#include "base/json.h"
#include "builtin/sim/interact/interact.h"

/* How an entity appears to a seat. The strings are the pack's. */
typedef struct ls_look {
    const char *kind, *name, *model, *animation, *effect, *icon;
    int32_t id; /* of its template, interactable or item */
    int32_t animation_frame;
} ls_look;

ls_look ls_look_of(const ls_sim *sim, int32_t seat, const ls_entity *entity);
/* The same as a row of the list: an NPC is an "npc", and what has no id goes by its GUID. */
ls_look ls_look_of_row(const ls_sim *sim, int32_t seat, const ls_entity *entity);

/* As [x, y]. */
void ls_write_point(ls_buffer *json, const char *key, ls_vec point);

/* As [x1, y1, x2, y2]. */
void ls_write_segment(ls_buffer *json, const char *key, ls_vec from, ls_vec to);

/* Each adds members to an open object. */
void ls_write_entity(const ls_sim *sim, int32_t seat, const ls_entity *entity, ls_buffer *json);
void ls_write_belongings(const ls_sim *sim, const ls_entity *holder, ls_buffer *json);
void ls_write_list(const ls_sim *sim, int32_t seat, const char *key, ls_buffer *json);
/* The last `most` of the seat's cues. */
void ls_write_cues(const ls_sim *sim, int32_t seat, int32_t most, ls_buffer *json);

/* Each writes a whole object. */
void ls_write_map(const ls_sim *sim, ls_buffer *json);
void ls_write_view(const ls_sim *sim, int32_t seat, ls_buffer *json);
void ls_write_result(const ls_sim *sim, ls_buffer *json);

/* What the strings table has under a designer's text in one language, or else that text. */
ls_name ls_translated(const ls_pack *pack, ls_name text, bool chinese);
/* Appends what the strings table has for a cue in one language, or nothing. */
void ls_print_phrase(const ls_sim *sim, const ls_cue_note *cue, bool chinese, ls_buffer *text);

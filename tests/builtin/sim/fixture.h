/* One match of the built-in game for a test to play, on the shipped content and its own files.
 * JSON may be written with ' for ". Everything is released when the test's process ends. */
#pragma once

#include <cjson/cJSON.h>
#include <stdio.h>

#include "base/memory.h"
#include "builtin/sim/builtin.h"
#include "builtin/sim/creature/creature.h"
#include "support/test.h"

#define WALK(direction) (LS_INPUT_WALK | (direction))
#define SKILL(number) (LS_INPUT_SKILL << ((number)-1))
#define ROW(number) (LS_INPUT_INTERACT | (number)*LS_INPUT_ROW)

extern ls_sim *sim;
/* What each seat holds down, and whether the server made that word up. */
extern uint32_t held[LS_MAX_SEATS];
extern bool filled[LS_MAX_SEATS];

void write_file(const char *name, const char *text);
void remove_file(const char *name);
/* `members` are those of the world's object, without its braces. */
void write_world(const char *name, const char *members);
/* Compiles the shipped content and the files written. Gives the faults' text. */
const char *compile(void);
/* Empty after errors. */
ls_bytes compiled_pack(void);

/* A match of the last pack, at frame 0, for the caller to destroy. */
ls_sim *create_match(const char *world, uint32_t seats, uint64_t seed);
/* Compiles, makes `sim`, and plays the frame in which everyone joins. */
void start(const char *world, uint32_t seats);

/* Each plays one frame with that event in it. */
void join(uint32_t seat);
void leave(uint32_t seat);

void step(int frames);
/* One frame down and one up. */
void press(uint32_t seat, uint32_t buttons);

/* Runs a console command, and its frame if it has one. The answer lasts until the next. */
LS_PRINTF(2) const cJSON *try_as(uint32_t seat, const char *format, ...);
/* The same, where it must succeed. */
#define run_as(seat, ...) succeeded(try_as(seat, __VA_ARGS__))
#define run(...) run_as(0, __VA_ARGS__)
const cJSON *succeeded(const cJSON *answer);

const cJSON *view_of(uint32_t seat);

/* Follows a path such as "rows.0.id". NULL, -1 or "" if nothing is there. */
const cJSON *json_at(const cJSON *json, const char *path);
double number_at(const cJSON *json, const char *path);
const char *text_at(const cJSON *json, const char *path);
/* One member of each object in an array, joined by spaces. */
const char *column_of(const cJSON *json, const char *path, const char *key);

/* The seat's remembered cues, as "kind:value kind:value". */
const char *cues_of(uint32_t seat);

/* Spawns a template there, with no frame played. */
ls_entity *place(const char *template, double x, double y, int facing);
/* Queues an event that the content names. */
void raise_event(const char *name, const ls_entity *source, const ls_entity *target);

static inline double metres(ls_fixed value)
{
    return value / 65536.0;
}

static inline ls_creature *creature_of(const ls_entity *entity)
{
    return LS_PART(sim, creature, entity);
}

/* The clock, the weather and sound: three modules that others may read, and otherwise know only by
 * their events. */
#pragma once

#include "builtin/sim/state/events.h"

/* From 0 to 1439. */
static inline int32_t ls_minute_of_day(const ls_sim *sim)
{
    return sim->world_state->minute;
}

/* From `from` up to but not including `to`, past midnight if need be. */
static inline bool ls_minute_is_between(int32_t minute, int32_t from, int32_t to)
{
    return from <= to ? minute >= from && minute < to : minute >= from || minute < to;
}

static inline bool ls_is_night(const ls_sim *sim)
{
    return ls_minute_is_between(ls_minute_of_day(sim), sim->world->dusk, sim->world->dawn);
}

static inline ls_name ls_weather_now(const ls_sim *sim)
{
    return sim->pack->weather[sim->world_state->weather].name;
}

/* Raises `sound` at that spot, with how far it carries today as its value. `source` may be NULL. */
void ls_make_sound(ls_sim *sim, ls_name which, const ls_entity *source, ls_vec at, ls_fixed radius);

/* Reads "6:30" or "06:30", up to "24:00", as minutes. */
bool ls_parse_minute(const char *text, int32_t *minute);

/* The clock and the weather that a match begins with. */
typedef struct ls_environment {
    int32_t minute;
    ls_name weather;
    int32_t weather_frames; /* that are left of it; 0 to draw them */
} ls_environment;

void ls_environment_start(ls_sim *sim, ls_environment first);

void ls_clock_advance(ls_sim *sim);
void ls_clock_set(ls_sim *sim, int32_t minute);

void ls_weather_advance(ls_sim *sim);
/* Does nothing if the world has no such weather. */
void ls_weather_set(ls_sim *sim, ls_name name);

void ls_sound_on_event(ls_sim *sim, const ls_sim_event *event);

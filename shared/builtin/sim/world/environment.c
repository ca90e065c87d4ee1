#include "builtin/sim/world/environment.h"

#include <string.h>

#include "base/memory.h"

bool ls_parse_minute(const char *text, int32_t *minute)
{
    static const char digits[] = "0123456789";
    size_t colon = strspn(text, digits);
    if (colon < 1 || colon > 2 || text[colon] != ':' || strspn(text + colon + 1, digits) != 2 ||
        text[colon + 3])
        return false;
    long minutes = strtol(text + colon + 1, NULL, 10);
    *minute = (int32_t)(60 * strtol(text, NULL, 10) + minutes);
    return minutes < 60 && *minute <= LS_DAY_MINUTES;
}

static void announce_light(ls_sim *sim)
{
    ls_post(sim, (ls_sim_event){.name = ls_is_night(sim) ? LS_NAME_night : LS_NAME_day});
}

void ls_environment_start(ls_sim *sim, ls_environment first)
{
    ls_world_state *world_state = sim->world_state;
    ls_weather_set(sim, first.weather);
    if (world_state->weather_until && first.weather_frames)
        world_state->weather_until = ls_now(sim) + first.weather_frames;
    world_state->minute = first.minute;
    announce_light(sim);
}

void ls_clock_set(ls_sim *sim, int32_t minute)
{
    bool was_night = ls_is_night(sim);
    sim->world_state->minute = minute;
    ls_post(sim, (ls_sim_event){.name = LS_NAME_time, .value = minute});
    if (ls_is_night(sim) != was_night)
        announce_light(sim);
}

void ls_clock_advance(ls_sim *sim)
{
    ls_world_state *world_state = sim->world_state;
    if (!sim->world->day_frames)
        return;
    world_state->minute_part += LS_DAY_MINUTES;
    if (world_state->minute_part < sim->world->day_frames)
        return;
    world_state->minute_part %= sim->world->day_frames;
    ls_clock_set(sim, (world_state->minute + 1) % LS_DAY_MINUTES);
}

static void begin_weather(ls_sim *sim, const ls_weather_def *weather)
{
    int32_t row = (int32_t)(weather - sim->pack->weather);
    if (row != sim->world_state->weather)
        ls_post(sim, (ls_sim_event){
                         .name = LS_NAME_weather, .which = weather->name, .value = weather->carry});
    sim->world_state->weather = row;
    sim->world_state->weather_until = 0;
    if (weather->shortest) {
        int32_t spread = LS_MAX(weather->longest - weather->shortest, 0);
        sim->world_state->weather_until =
            ls_now(sim) + weather->shortest + ls_draw(sim, spread + 1);
    }
}

void ls_weather_set(ls_sim *sim, ls_name name)
{
    LS_EACH_IN(sim->pack, weather, sim->world->weathers, weather) {
        if (weather->name == name)
            begin_weather(sim, weather);
    }
}

/* The next weather is never the one that is ending. */
static int32_t weight_as_next(const ls_sim *sim, const ls_weather_def *weather)
{
    return weather->name == ls_weather_now(sim) ? 0 : weather->weight;
}

void ls_weather_advance(ls_sim *sim)
{
    if (!sim->world_state->weather_until || ls_now(sim) < sim->world_state->weather_until)
        return;
    sim->world_state->weather_until = 0;
    int64_t total = 0;
    LS_EACH_IN(sim->pack, weather, sim->world->weathers, weather) {
        total += weight_as_next(sim, weather);
    }
    int32_t pick = ls_draw(sim, (int32_t)LS_MIN(total, INT32_MAX));
    LS_EACH_IN(sim->pack, weather, sim->world->weathers, weather) {
        pick -= weight_as_next(sim, weather);
        if (pick < 0) {
            begin_weather(sim, weather);
            return;
        }
    }
}

void ls_make_sound(ls_sim *sim, ls_name which, const ls_entity *source, ls_vec at, ls_fixed radius)
{
    ls_fixed earshot = ls_scale(LS_CLAMP(radius, 0, LS_FIXED(1000)), sim->world_state->carry, 100);
    ls_post(sim, (ls_sim_event){.name = LS_NAME_sound,
                                .source = ls_id_of(source),
                                .value = earshot,
                                .at = at,
                                .which = which});
    ls_show(sim, (ls_cue_note){
                     .kind = LS_NAME_sound, .text = which, .subject = source ? source->guid : 0});
}

void ls_sound_on_event(ls_sim *sim, const ls_sim_event *event)
{
    if (event->name == LS_NAME_weather && event->which)
        sim->world_state->carry = LS_CLAMP(event->value, 0, 1000);
}

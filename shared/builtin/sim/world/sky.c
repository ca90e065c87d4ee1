#include "builtin/sim/world/sky.h"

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
    ls_post(sim, (ls_notice){.name = ls_is_night(sim) ? LS_NAME_night : LS_NAME_day});
}

void ls_clock_start(ls_sim *sim)
{
    sim->realm->minute = sim->world->first_minute;
    announce_light(sim);
}

void ls_clock_set(ls_sim *sim, int32_t minute)
{
    bool was_night = ls_is_night(sim);
    sim->realm->minute = minute;
    ls_post(sim, (ls_notice){.name = LS_NAME_time, .value = minute});
    if (ls_is_night(sim) != was_night)
        announce_light(sim);
}

void ls_clock_advance(ls_sim *sim)
{
    ls_realm *realm = sim->realm;
    if (!sim->world->day_frames)
        return;
    realm->minute_part += LS_DAY_MINUTES;
    if (realm->minute_part < sim->world->day_frames)
        return;
    realm->minute_part %= sim->world->day_frames;
    ls_clock_set(sim, (realm->minute + 1) % LS_DAY_MINUTES);
}

static void begin_weather(ls_sim *sim, const ls_climate_def *climate)
{
    int32_t row = (int32_t)(climate - sim->pack->climate);
    if (row != sim->realm->climate)
        ls_post(sim, (ls_notice){
                         .name = LS_NAME_weather, .which = climate->name, .value = climate->carry});
    sim->realm->climate = row;
    sim->realm->climate_until = 0;
    if (climate->shortest) {
        int32_t spread = LS_MAX(climate->longest - climate->shortest, 0);
        sim->realm->climate_until = ls_now(sim) + climate->shortest + ls_draw(sim, spread + 1);
    }
}

void ls_weather_set(ls_sim *sim, ls_name name)
{
    LS_EACH_IN(sim->pack, climate, sim->world->climates, climate) {
        if (climate->name == name)
            begin_weather(sim, climate);
    }
}

/* The next weather is never the one that is ending. */
static int32_t weight_as_next(const ls_sim *sim, const ls_climate_def *climate)
{
    return climate->name == ls_weather_now(sim) ? 0 : climate->weight;
}

void ls_weather_advance(ls_sim *sim)
{
    if (!sim->realm->climate_until || ls_now(sim) < sim->realm->climate_until)
        return;
    sim->realm->climate_until = 0;
    int64_t total = 0;
    LS_EACH_IN(sim->pack, climate, sim->world->climates, climate) {
        total += weight_as_next(sim, climate);
    }
    int32_t pick = ls_draw(sim, (int32_t)LS_MIN(total, INT32_MAX));
    LS_EACH_IN(sim->pack, climate, sim->world->climates, climate) {
        pick -= weight_as_next(sim, climate);
        if (pick < 0) {
            begin_weather(sim, climate);
            return;
        }
    }
}

void ls_make_sound(ls_sim *sim, ls_name which, const ls_entity *source, ls_vec at, ls_fixed radius)
{
    ls_fixed earshot = ls_scale(LS_CLAMP(radius, 0, LS_FIXED(1000)), sim->realm->carry, 100);
    ls_post(sim, (ls_notice){.name = LS_NAME_sound,
                             .source = ls_id_of(source),
                             .value = earshot,
                             .at = at,
                             .which = which});
    ls_show(sim, (ls_cue_note){
                     .kind = LS_NAME_sound, .text = which, .subject = source ? source->guid : 0});
}

void ls_sound_hear(ls_sim *sim, const ls_notice *notice)
{
    if (notice->name == LS_NAME_weather && notice->which)
        sim->realm->carry = LS_CLAMP(notice->value, 0, 1000);
}

#include "bot/swarm.h"

#include <string.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/random.h"
#include "bot/light.h"

enum {
    /* A server takes 16 handshakes at once from an address, unless that is loopback. One that has
     * had no answer for a while holds up the next no longer. */
    MAX_KNOCKING = 12,
    MAX_KNOCKING_ON_LOOPBACK = 100,
    KNOCK_MS = 250,
    USHER_EVERY_MS = 2,
    REST_AFTER_FAILURE_MS = 1000,
    SPARE_DESCRIPTORS = 64,
};

#define NEVER UINT64_MAX

typedef struct place {
    ls_bot *bot;
    uint64_t start_ms; /* of the bot, or when one is due */
    ls_random random;
    bool introduced; /* it has looked for a mate to share a simulation with */
} place;

struct ls_swarm {
    ls_swarm_config config;
    ls_content *light_content;
    ls_tally tally;
    uv_timer_t usher;
    uint32_t playing, waiting; /* places with a bot, and with one due */
    uint32_t max_knocking;
    bool stopping;
    place *places;
};

bool ls_allow_sockets(uint32_t count, ls_error *error)
{
    struct rlimit limit = {0};
    rlim_t wanted = (rlim_t)count + SPARE_DESCRIPTORS;
    getrlimit(RLIMIT_NOFILE, &limit);
    if (limit.rlim_cur >= wanted)
        return true;
    limit.rlim_cur = wanted;
    return setrlimit(RLIMIT_NOFILE, &limit) == 0 ||
           LS_FAIL(error,
                   "%u sockets need %lu open files, but the limit is %lu; raise it with ulimit -n",
                   count, (unsigned long)wanted, (unsigned long)limit.rlim_max);
}

static void on_frame(void *context, ls_bot *bot, const ls_frame *frame)
{
    ls_swarm *swarm = context;
    ls_tally_frame(&swarm->tally, bot, frame);
    if (swarm->config.frame)
        swarm->config.frame(swarm->config.context, bot, frame);
}

static void introduce(ls_swarm *swarm, place *newcomer)
{
    ls_match *match = ls_client_confirmed(newcomer->bot->client);
    newcomer->introduced = match != NULL;
    for (uint32_t i = 0; match && i < swarm->config.count; i++) {
        const place *other = &swarm->places[i];
        if (other->introduced && strcmp(other->bot->status.room, newcomer->bot->status.room) == 0) {
            const ls_match *mate = ls_client_confirmed(other->bot->client);
            if (mate && ls_light_share(match, mate))
                return;
        }
    }
}

static void finish_if_empty(ls_swarm *swarm)
{
    if (swarm->playing > 0 || swarm->waiting > 0 || uv_is_closing((uv_handle_t *)&swarm->usher))
        return;
    uv_close((uv_handle_t *)&swarm->usher, NULL);
    if (swarm->config.done)
        swarm->config.done(swarm->config.context);
}

static void usher(uv_timer_t *timer);

static void expect(ls_swarm *swarm, place *empty, uint32_t delay_ms)
{
    empty->start_ms = uv_now(swarm->usher.loop) + delay_ms;
    if (swarm->waiting++ == 0)
        uv_timer_start(&swarm->usher, usher, USHER_EVERY_MS, USHER_EVERY_MS);
}

static void on_changed(void *context, ls_bot *bot, const ls_client_status *before)
{
    ls_swarm *swarm = context;
    const ls_swarm_config *config = &swarm->config;
    place *own = &swarm->places[bot->plan.number];
    const char *failure = ls_tally_change(&swarm->tally, bot, before);
    if (config->changed)
        config->changed(config->context, bot, before, failure);
    if (bot->outcome == LS_BOT_BUSY) {
        if (config->light && !own->introduced)
            introduce(swarm, own);
        return;
    }
    *own = (place){.start_ms = NEVER, .random = own->random};
    swarm->playing--;
    if (config->again && !swarm->stopping)
        expect(swarm, own, bot->outcome >= LS_BOT_LOST ? REST_AFTER_FAILURE_MS : 0);
    finish_if_empty(swarm);
}

static bool start_bot(ls_swarm *swarm, uv_loop_t *loop, uint32_t number, ls_error *error)
{
    const ls_swarm_config *config = &swarm->config;
    place *own = &swarm->places[number];
    ls_bot_plan plan = config->plan;
    plan.number = number;
    plan.cheats = number < config->cheats;
    plan.seed = ls_random_u64(&own->random);
    plan.impairment.seed = ls_random_u64(&own->random);
    if (config->tickets.count > 0)
        plan.ticket = config->tickets.at[number];
    if (config->light && !plan.cheats)
        plan.content = swarm->light_content;
    if (config->planning)
        config->planning(config->context, &plan);

    own->bot = ls_bot_start(loop, &plan, &(ls_bot_events){on_frame, on_changed, swarm}, error);
    own->start_ms = own->bot ? uv_now(loop) : NEVER;
    swarm->playing += own->bot != NULL;
    return own->bot != NULL;
}

static uint32_t count_knocking(const ls_swarm *swarm, uint64_t now_ms)
{
    uint32_t knocking = 0;
    for (uint32_t i = 0; i < swarm->config.count; i++) {
        const place *each = &swarm->places[i];
        knocking += each->bot && now_ms < each->start_ms + KNOCK_MS &&
                    each->bot->status.state == LS_CLIENT_CONNECTING;
    }
    return knocking;
}

static void usher(uv_timer_t *timer)
{
    ls_swarm *swarm = timer->data;
    uint64_t now_ms = uv_now(timer->loop);
    uint32_t knocking = count_knocking(swarm, now_ms);
    for (uint32_t i = 0; i < swarm->config.count && knocking < swarm->max_knocking; i++) {
        if (swarm->places[i].bot || swarm->places[i].start_ms > now_ms)
            continue;
        /* The plans were checked, so only a name that no longer resolves can fail here. */
        if (!start_bot(swarm, timer->loop, i, &swarm->tally.last_failure)) {
            swarm->tally.outcomes[LS_BOT_SHUT_OUT]++;
            swarm->tally.failures++;
        }
        swarm->waiting--;
        knocking++;
    }
    if (swarm->waiting == 0)
        uv_timer_stop(timer);
    finish_if_empty(swarm);
}

/* Opening a client sends nothing, so this finds a bad address or ticket before any bot has gone in.
 */
static bool check_plans(const ls_swarm_config *config, ls_error *error)
{
    for (size_t i = 0; i < LS_MAX(config->tickets.count, 1); i++) {
        ls_client_config trial = {.server = config->plan.server};
        if (config->tickets.count > 0)
            trial.ticket = config->tickets.at[i];
        ls_client *client = ls_client_open_with(
            &trial, &(ls_client_extras){.content = config->plan.content}, error);
        if (!client)
            return trial.ticket ? LS_FAIL(error, "ticket %zu: %s", i + 1, error->text) : false;
        ls_client_close(client);
    }
    return true;
}

static bool is_loopback(const char *server)
{
    ls_address address;
    ls_error ignored;
    return server && ls_address_resolve(server, 0, &address, &ignored) &&
           ls_address_is_loopback(address);
}

ls_swarm *ls_swarm_start(uv_loop_t *loop, const ls_swarm_config *config, ls_error *error)
{
    const ls_content *content = config->plan.content;
    ls_content *light_content = NULL;
    if (!ls_allow_sockets(config->count, error) || !check_plans(config, error))
        return NULL;
    if (config->light) {
        light_content = ls_content_open(ls_light_game(content->game), content->bytes, error);
        if (!light_content)
            return NULL;
    }

    ls_swarm *swarm = ls_alloc(1, sizeof *swarm);
    swarm->config = *config;
    swarm->light_content = light_content;
    swarm->max_knocking =
        is_loopback(config->plan.server) ? MAX_KNOCKING_ON_LOOPBACK : MAX_KNOCKING;
    swarm->places = ls_alloc(config->count, sizeof *swarm->places);
    uv_update_time(loop);
    uv_timer_init(loop, &swarm->usher);
    swarm->usher.data = swarm;
    ls_random seeds = ls_random_seeded(config->plan.seed);
    for (uint32_t i = 0; i < config->count; i++) {
        swarm->places[i].random = ls_random_seeded(ls_random_u64(&seeds));
        expect(swarm, &swarm->places[i], 0);
    }
    return swarm;
}

void ls_swarm_stop(ls_swarm *swarm)
{
    swarm->stopping = true;
    swarm->waiting = 0;
    for (uint32_t i = 0; i < swarm->config.count; i++)
        if (swarm->places[i].bot)
            ls_bot_leave(swarm->places[i].bot);
    finish_if_empty(swarm);
}

void ls_swarm_free(ls_swarm *swarm)
{
    if (!swarm)
        return;
    ls_content_release(swarm->light_content);
    ls_tally_free(&swarm->tally);
    free(swarm->places);
    free(swarm);
}

const ls_tally *ls_swarm_tally(const ls_swarm *swarm)
{
    return &swarm->tally;
}

ls_bot *ls_swarm_bot(const ls_swarm *swarm, uint32_t number)
{
    return swarm->places[number].bot;
}

uint32_t ls_swarm_count(const ls_swarm *swarm, ls_client_state state)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < swarm->config.count; i++)
        count += swarm->places[i].bot && swarm->places[i].bot->status.state == state;
    return count;
}

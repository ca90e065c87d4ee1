#include "bot/group.h"

#include <string.h>
#include <sys/resource.h>

#include "base/memory.h"
#include "base/random.h"
#include "bot/light.h"

enum {
    /* A server limits the handshakes of an address, unless that is loopback. One that has had no
     * answer for a while holds up the next no longer. */
    MAX_HANDSHAKES = 12,
    MAX_HANDSHAKES_ON_LOOPBACK = 100,
    HANDSHAKE_MS = 250,
    START_EVERY_MS = 2,
    RETRY_AFTER_FAILURE_MS = 1000,
    SPARE_DESCRIPTORS = 64,
};

#define NEVER UINT64_MAX

/* One bot number, which a new bot takes for each match. */
typedef struct entry {
    ls_bot *bot;
    uint64_t start_ms; /* of the bot, or when one is due */
    ls_random random;
    bool sharing; /* with `light`: it has looked for a simulation to share */
} entry;

struct ls_bot_group {
    ls_bot_group_config config;
    ls_content *light_content;
    ls_bot_stats stats;
    uv_timer_t start_timer;
    uint32_t playing, waiting; /* entries with a bot, and with one due */
    uint32_t max_handshakes;
    bool stopping;
    entry *entries;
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
    ls_bot_group *group = context;
    ls_bot_stats_frame(&group->stats, bot, frame);
    if (group->config.frame)
        group->config.frame(group->config.context, bot, frame);
}

static void share_simulation(ls_bot_group *group, entry *newcomer)
{
    ls_match *match = ls_client_confirmed(newcomer->bot->client);
    newcomer->sharing = match != NULL;
    for (uint32_t i = 0; match && i < group->config.count; i++) {
        const entry *other = &group->entries[i];
        if (other->sharing && strcmp(other->bot->status.room, newcomer->bot->status.room) == 0) {
            const ls_match *other_match = ls_client_confirmed(other->bot->client);
            if (other_match && ls_light_share(match, other_match))
                return;
        }
    }
}

static void finish_if_empty(ls_bot_group *group)
{
    if (group->playing > 0 || group->waiting > 0 ||
        uv_is_closing((uv_handle_t *)&group->start_timer))
        return;
    uv_close((uv_handle_t *)&group->start_timer, NULL);
    if (group->config.done)
        group->config.done(group->config.context);
}

static void start_due_bots(uv_timer_t *timer);

static void schedule_start(ls_bot_group *group, entry *empty, uint32_t delay_ms)
{
    empty->start_ms = uv_now(group->start_timer.loop) + delay_ms;
    if (group->waiting++ == 0)
        uv_timer_start(&group->start_timer, start_due_bots, START_EVERY_MS, START_EVERY_MS);
}

static void on_changed(void *context, ls_bot *bot, const ls_client_status *before)
{
    ls_bot_group *group = context;
    const ls_bot_group_config *config = &group->config;
    entry *own = &group->entries[bot->plan.number];
    const char *failure = ls_bot_stats_change(&group->stats, bot, before);
    if (config->changed)
        config->changed(config->context, bot, before, failure);
    if (bot->outcome == LS_BOT_BUSY) {
        if (config->light && !own->sharing)
            share_simulation(group, own);
        return;
    }
    *own = (entry){.start_ms = NEVER, .random = own->random};
    group->playing--;
    if (config->again && !group->stopping)
        schedule_start(group, own, bot->outcome >= LS_BOT_LOST ? RETRY_AFTER_FAILURE_MS : 0);
    finish_if_empty(group);
}

static bool start_bot(ls_bot_group *group, uv_loop_t *loop, uint32_t number, ls_error *error)
{
    const ls_bot_group_config *config = &group->config;
    entry *own = &group->entries[number];
    ls_bot_plan plan = config->plan;
    plan.number = number;
    plan.cheats = number < config->cheats;
    if (number < config->count - config->drops)
        plan.away_ms = 0;
    plan.seed = ls_random_u64(&own->random);
    plan.impairment.seed = ls_random_u64(&own->random);
    if (config->tickets.count > 0)
        plan.ticket = config->tickets.at[number];
    if (config->light && !plan.cheats)
        plan.content = group->light_content;
    if (config->planning)
        config->planning(config->context, &plan);

    own->bot = ls_bot_start(loop, &plan, &(ls_bot_events){on_frame, on_changed, group}, error);
    own->start_ms = own->bot ? uv_now(loop) : NEVER;
    group->playing += own->bot != NULL;
    return own->bot != NULL;
}

static uint32_t count_handshakes(const ls_bot_group *group, uint64_t now_ms)
{
    uint32_t handshakes = 0;
    for (uint32_t i = 0; i < group->config.count; i++) {
        const entry *each = &group->entries[i];
        handshakes += each->bot && now_ms < each->start_ms + HANDSHAKE_MS &&
                      each->bot->status.state == LS_CLIENT_CONNECTING;
    }
    return handshakes;
}

static void start_due_bots(uv_timer_t *timer)
{
    ls_bot_group *group = timer->data;
    uint64_t now_ms = uv_now(timer->loop);
    uint32_t handshakes = count_handshakes(group, now_ms);
    for (uint32_t i = 0; i < group->config.count && handshakes < group->max_handshakes; i++) {
        if (group->entries[i].bot || group->entries[i].start_ms > now_ms)
            continue;
        /* The plans were checked, so only a name that no longer resolves can fail here. */
        if (!start_bot(group, timer->loop, i, &group->stats.last_failure)) {
            group->stats.outcomes[LS_BOT_NOT_ADMITTED]++;
            group->stats.failures++;
        }
        group->waiting--;
        handshakes++;
    }
    if (group->waiting == 0)
        uv_timer_stop(timer);
    finish_if_empty(group);
}

/* Opening a client sends nothing, so this finds a bad address or ticket before any bot has gone in.
 */
static bool check_plans(const ls_bot_group_config *config, ls_error *error)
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

ls_bot_group *ls_bot_group_start(uv_loop_t *loop, const ls_bot_group_config *config,
                                 ls_error *error)
{
    const ls_content *content = config->plan.content;
    ls_content *light_content = NULL;
    if (!ls_allow_sockets(config->count * LS_LINK_CLIENT_DESCRIPTORS, error) ||
        !check_plans(config, error))
        return NULL;
    if (config->light) {
        light_content = ls_content_open(ls_light_game(content->game), content->bytes, error);
        if (!light_content)
            return NULL;
    }

    ls_bot_group *group = ls_alloc(1, sizeof *group);
    group->config = *config;
    group->light_content = light_content;
    group->max_handshakes =
        is_loopback(config->plan.server) ? MAX_HANDSHAKES_ON_LOOPBACK : MAX_HANDSHAKES;
    group->entries = ls_alloc(config->count, sizeof *group->entries);
    uv_update_time(loop);
    uv_timer_init(loop, &group->start_timer);
    group->start_timer.data = group;
    ls_random seeds = ls_random_seeded(config->plan.seed);
    for (uint32_t i = 0; i < config->count; i++) {
        group->entries[i].random = ls_random_seeded(ls_random_u64(&seeds));
        schedule_start(group, &group->entries[i], 0);
    }
    return group;
}

void ls_bot_group_stop(ls_bot_group *group)
{
    group->stopping = true;
    group->waiting = 0;
    for (uint32_t i = 0; i < group->config.count; i++)
        if (group->entries[i].bot)
            ls_bot_leave(group->entries[i].bot);
    finish_if_empty(group);
}

void ls_bot_group_free(ls_bot_group *group)
{
    if (!group)
        return;
    ls_content_release(group->light_content);
    ls_bot_stats_free(&group->stats);
    free(group->entries);
    free(group);
}

const ls_bot_stats *ls_bot_group_stats(const ls_bot_group *group)
{
    return &group->stats;
}

ls_bot *ls_bot_group_at(const ls_bot_group *group, uint32_t number)
{
    return group->entries[number].bot;
}

uint32_t ls_bot_group_count(const ls_bot_group *group, ls_client_state state)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < group->config.count; i++)
        count += group->entries[i].bot && group->entries[i].bot->status.state == state;
    return count;
}

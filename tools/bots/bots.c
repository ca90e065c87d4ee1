/* `lockstep bots`: options in, a summary out. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "bot/soak.h"
#include "games.h"
#include "subcommand.h"

enum { ROLLBACK_FRAMES = 16 };
enum { DEFAULT_COUNT = 4, MAX_COUNT = 20000, MAX_COMPLAINTS = 10, DAY_MS = 24 * 3600 * 1000 };

typedef struct options {
    ls_game_choice choice;
    const char *server, *loss;
    ls_words tickets, content;
    uint32_t count, cheats, drops, away_ms, stay_ms, delay_ms, jitter_ms, soak_ms;
    uint64_t seed;
    bool rollback, light, json;
} options;

#define AT(member) offsetof(options, member)

static const ls_option table[] = {
    {"server", "ADDR:PORT", LS_OPTION_TEXT, AT(server), NULL,
     "Join this server as guests (default 127.0.0.1:7777)"},
    {"ticket", "TICKET", LS_OPTION_LIST, AT(tickets), NULL, "Repeatable; one bot joins with each"},
    {"count", "N", LS_OPTION_NUMBER, AT(count), NULL, "How many guests (default 4)", 1, MAX_COUNT},
    {"seed", "S", LS_OPTION_U64, AT(seed), "1", "Seeds their play and their faults"},
    LS_GAME_OPTIONS(AT(choice)),
    {"content", "DIR", LS_OPTION_LIST, AT(content), "builtin",
     "Repeatable; what they have already, and play by on a relay"},
    {"seconds", "TIME", LS_OPTION_DURATION, AT(stay_ms), NULL,
     "Leave after playing this long, or waiting this long for a room", 1, DAY_MS},
    {"cheat", "K", LS_OPTION_NUMBER, AT(cheats), "0", "K bots edit their own state mid-match", 0,
     MAX_COUNT},
    {"drop", "K", LS_OPTION_NUMBER, AT(drops), "0",
     "K bots drop out mid-match, and come back with no state", 0, MAX_COUNT},
    {"away", "TIME", LS_OPTION_DURATION, AT(away_ms), "6s", "How long those are gone", 1, DAY_MS},
    {"loss", "PERCENT", LS_OPTION_TEXT, AT(loss), "0", "Lose this share of datagrams, each way"},
    {"delay", "MS", LS_OPTION_NUMBER, AT(delay_ms), "0", "Delay datagrams, each way", 0, 5000},
    {"jitter", "MS", LS_OPTION_NUMBER, AT(jitter_ms), "0", "Vary that delay by up to this much", 0,
     5000},
    {"rollback", NULL, LS_OPTION_SWITCH, AT(rollback), NULL, "Predict, and roll back"},
    {"light", NULL, LS_OPTION_SWITCH, AT(light), NULL,
     "For load: a room's bots share one simulation"},
    {"soak", "TIME", LS_OPTION_DURATION, AT(soak_ms), NULL,
     "Queue again and again, with random faults, for this long", 1, 30u * DAY_MS},
    {"json", NULL, LS_OPTION_SWITCH, AT(json), NULL, "Print the summary as JSON"},
    {0},
};

typedef struct run {
    ls_bot_group *group;
    ls_soak *soak;
    uv_signal_t signals[2];
    uint32_t complaints;
} run;

static bool read_loss(const char *text, uint32_t *loss_ppm, ls_error *error)
{
    char *end;
    double percent = strtod(text, &end);
    if (end == text || (*end && strcmp(end, "%") != 0) || !(percent >= 0 && percent <= 100))
        return LS_FAIL(error, "--loss: '%s' is not a percentage; use 0 to 100", text);
    *loss_ppm = (uint32_t)(percent * 10000 + 0.5);
    return true;
}

static bool configure(const options *given, ls_bot_group_config *config, ls_error *error)
{
    uint32_t tickets = (uint32_t)given->tickets.count;
    *config = (ls_bot_group_config){
        .plan.server = given->server || tickets ? given->server : "127.0.0.1:7777",
        .plan.impairment = {.delay_ms = given->delay_ms, .jitter_ms = given->jitter_ms},
        .plan.seed = given->seed,
        .plan.stay_ms = given->stay_ms,
        .plan.rollback_frames = given->rollback ? ROLLBACK_FRAMES : 0,
        .plan.away_ms = given->away_ms,
        .count = given->count ? given->count : DEFAULT_COUNT,
        .cheats = given->cheats,
        .drops = given->drops,
        .tickets = given->tickets,
        .light = given->light,
        .again = given->soak_ms > 0,
    };
    if (tickets > 0)
        config->count = tickets;
    if (given->count > 0 && given->count != config->count)
        return LS_FAIL(error, "--count is %u, but each bot needs its own --ticket and there are %u",
                       given->count, tickets);
    if (config->cheats > config->count)
        return LS_FAIL(error, "--cheat is %u, but there are only %u bots", config->cheats,
                       config->count);
    if (config->drops > config->count)
        return LS_FAIL(error, "--drop is %u, but there are only %u bots", config->drops,
                       config->count);
    if (given->rollback && given->light)
        return LS_FAIL(error,
                       "bots that share a simulation cannot each roll it back; drop --light");
    if (tickets > 0 && config->again)
        return LS_FAIL(error, "a ticket is for one match; give --soak a --server with guests on");
    return read_loss(given->loss, &config->plan.impairment.loss_ppm, error);
}

static void on_planning(void *context, ls_bot_plan *plan)
{
    const run *bots = context;
    if (bots->soak)
        ls_soak_plan(bots->soak, plan);
}

static void on_frame(void *context, const ls_bot *bot, const ls_frame *frame)
{
    const run *bots = context;
    if (bots->soak)
        ls_soak_frame(bots->soak, bot, frame);
}

static void on_changed(void *context, const ls_bot *bot, const ls_client_status *before,
                       const char *failure)
{
    run *bots = context;
    if (failure && (bots->soak || ++bots->complaints <= MAX_COMPLAINTS))
        ls_complain("lockstep bots: %s", failure);
    if (bots->soak)
        ls_soak_change(bots->soak, bot, before);
}

static void on_done(void *context)
{
    run *bots = context;
    for (size_t i = 0; i < LS_COUNT(bots->signals); i++)
        uv_close((uv_handle_t *)&bots->signals[i], NULL);
    if (bots->soak)
        ls_soak_stop(bots->soak);
}

static void on_signal(uv_signal_t *signal, int number)
{
    (void)number;
    ls_bot_group_stop(((run *)signal->data)->group);
}

static void print_json(ls_buffer *out, uint32_t count, const ls_bot_stats *stats)
{
    ls_json_object(out, NULL);
    ls_json_integer(out, "bots", count);
    ls_json_integer(out, "finished", (int64_t)stats->outcomes[LS_BOT_FINISHED]);
    ls_json_integer(out, "failed", (int64_t)stats->failures);
    ls_json_integer(out, "frames", (int64_t)stats->frames);
    ls_json_integer(out, "filled", (int64_t)stats->filled);
    ls_json_integer(out, "desyncs", (int64_t)stats->desyncs);
    ls_json_integer(out, "reconnects", (int64_t)stats->reconnects);
    ls_json_integer(out, "rewound", (int64_t)stats->rewound);
    ls_json_integer(out, "longest_stall_ms", (int64_t)(stats->longest_stall_us / 1000));
    ls_json_integer(out, "rollbacks", (int64_t)stats->rollbacks);
    ls_json_object(out, "latency_ms");
    ls_json_integer(out, "p50", ls_bot_stats_latency_ms(stats, 50));
    ls_json_integer(out, "p99", ls_bot_stats_latency_ms(stats, 99));
    ls_json_end_object(out);
    ls_json_object(out, "checksums");
    for (size_t i = 0; i < stats->room_count; i++)
        ls_json_string(out, stats->rooms[i].room, ls_hex64(stats->rooms[i].checksum).text);
    ls_json_end_object(out);
    ls_json_end_object(out);
    ls_print(out, "\n");
}

static void print_text(ls_buffer *out, uint32_t count, const ls_bot_stats *stats)
{
    ls_print(
        out, "bots        %u: %" PRIu64 " finished, %" PRIu64 " left early, %" PRIu64 " failed\n",
        count, stats->outcomes[LS_BOT_FINISHED], stats->outcomes[LS_BOT_LEFT], stats->failures);
    ls_print(out, "frames      %" PRIu64 "\n", stats->frames);
    ls_print(out, "filled      %" PRIu64 " (%.3f%%)\n", stats->filled,
             100 * (double)stats->filled / (double)LS_MAX(stats->frames, 1));
    ls_print(out, "desyncs     %" PRIu64 "\n", stats->desyncs);
    ls_print(out, "reconnects  %" PRIu64 "\n", stats->reconnects);
    if (stats->rollbacks > 0)
        ls_print(out, "rollbacks   %" PRIu64 "\n", stats->rollbacks);
    ls_print(out, "latency     %u ms median, %u ms at the 99th percentile\n",
             ls_bot_stats_latency_ms(stats, 50), ls_bot_stats_latency_ms(stats, 99));
    if (stats->room_count == 1)
        ls_print(out, "checksum    %s\n", ls_hex64(stats->rooms[0].checksum).text);
    else
        ls_print(out, "rooms       %zu\n", stats->room_count);
}

static int summarise(const run *bots, const options *given, uint32_t count)
{
    const ls_bot_stats *stats = ls_bot_group_stats(bots->group);
    ls_buffer out = {0};
    (given->json ? print_json : print_text)(&out, count, stats);
    fputs(ls_buffer_text(&out), stdout);
    ls_buffer_free(&out);
    if (bots->complaints > MAX_COMPLAINTS)
        ls_complain("lockstep bots: and %u more", bots->complaints - MAX_COMPLAINTS);
    /* One that comes just as its match ends runs no frame, and so counts no room. */
    bool got_in = stats->room_count > 0 || stats->outcomes[LS_BOT_FINISHED] > 0;
    if (stats->failures == 0 && !got_in)
        ls_complain("lockstep bots: no bot got into a match");
    return stats->failures == 0 && got_in ? LS_EXIT_OK : LS_EXIT_FAILED;
}

static int play(const options *given, ls_bot_group_config *config)
{
    run bots = {0};
    config->planning = on_planning;
    config->frame = on_frame;
    config->changed = on_changed;
    config->done = on_done;
    config->context = &bots;

    uv_loop_t loop;
    ls_error error;
    uv_loop_init(&loop);
    bots.group = ls_bot_group_start(&loop, config, &error);
    if (!bots.group) {
        ls_complain("lockstep bots: %s", error.text);
        uv_loop_close(&loop);
        return LS_EXIT_FAILED;
    }
    if (given->soak_ms > 0)
        bots.soak = ls_soak_start(&loop, bots.group, config, given->soak_ms);
    for (size_t i = 0; i < LS_COUNT(bots.signals); i++) {
        uv_signal_init(&loop, &bots.signals[i]);
        bots.signals[i].data = &bots;
        uv_signal_start(&bots.signals[i], on_signal, i == 0 ? SIGINT : SIGTERM);
    }
    uv_run(&loop, UV_RUN_DEFAULT);

    int status = summarise(&bots, given, config->count);
    ls_soak_free(bots.soak);
    ls_bot_group_free(bots.group);
    uv_loop_close(&loop);
    return status;
}

static bool open_game(const options *given, const ls_bot_group_config *config,
                      ls_chosen_game *chosen, ls_error *error)
{
    enum { FILES_WITH_A_WORKER = 4 }; /* a socket; the worker's socket, activity and content */
    ls_game_choice choice = given->choice;
    choice.place =
        config->count > 1 || config->light ? LS_GAME_FOR_MANY_MATCHES : LS_GAME_FOR_ONE_MATCH;
    choice.fatal_in = "lockstep bots";
    if (!ls_chosen_game_open(chosen, &choice, error))
        return LS_FAIL(error, "--game: %s", error->text);
    return !chosen->remote ||
           ls_allow_sockets(FILES_WITH_A_WORKER * (1u + given->rollback) * config->count, error);
}

static int load_and_play(const options *given, ls_bot_group_config *config)
{
    ls_chosen_game chosen;
    ls_error error;
    if (!open_game(given, config, &chosen, &error)) {
        ls_complain("lockstep bots: %s", error.text);
        ls_chosen_game_close(&chosen);
        return LS_EXIT_FAILED;
    }
    config->plan.content = ls_game_content_aloud(chosen.game, &given->content);
    int status = config->plan.content ? play(given, config) : LS_EXIT_FAILED;
    ls_content_release(config->plan.content);
    ls_chosen_game_close(&chosen);
    return status;
}

int ls_bots_main(int argc, char **argv)
{
    static const ls_usage usage = {
        "lockstep bots [OPTION]...",
        "Plays a match with headless players, and sums it up. Exits with 1 if an honest bot\n"
        "went out of sync, was lost or never got in, or if a bot's own worker failed.",
        table,
    };
    options given = {0};
    ls_bot_group_config config;
    ls_error error;
    int status;
    if (ls_options_parse(&usage, argc, argv, &given, NULL, &status)) {
        if (configure(&given, &config, &error)) {
            status = load_and_play(&given, &config);
        } else {
            ls_complain("lockstep bots: %s", error.text);
            status = LS_EXIT_USAGE;
        }
    }
    ls_options_free(table, &given);
    return status;
}

#include "duel.h"

#include "base/memory.h"
#include "session/internal.h"
#include "support/test.h"

struct duel_seen seen;

static void *create(const ls_setup *setup, ls_sink error)
{
    seen.matches++;
    seen.most_matches = LS_MAX(seen.most_matches, seen.matches);
    return toy_game.create(setup, error);
}

static void destroy(void *match)
{
    seen.matches--;
    toy_game.destroy(match);
}

/* A game may rely on this in a guess as in any frame: nothing comes from an empty seat. */
static void step(void *match, const ls_frame *frame)
{
    seen.steps++;
    seen.clock_us += seen.step_us;
    toy_player *players = ((toy *)match)->players, before[4];
    memcpy(before, players, frame->seats * sizeof *players);
    toy_game.step(match, frame);
    for (uint32_t seat = 0; seat < frame->seats; seat++)
        if (!players[seat].present && (frame->inputs[seat] != 0 || frame->filled[seat]))
            ck_abort_msg("frame %u has an input from an empty seat", frame->number);
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count;
         event++) {
        if (event->kind != LS_EVENT_COMMAND)
            continue;
        ck_assert(players[event->seat].present || before[event->seat].present);
        seen.misplaced += ls_load_u32(event->data.data) != before[event->seat].messages++;
    }
}

static void save(const void *match, ls_sink snapshot)
{
    seen.clock_us += seen.save_us;
    toy_game.save(match, snapshot);
}

static bool load(void *match, ls_bytes snapshot)
{
    seen.loads++;
    seen.clock_us += seen.load_us;
    return toy_game.load(match, snapshot);
}

static void copy(void *to, const void *from)
{
    seen.copies++;
    memcpy(to, from, sizeof(toy) + ((const toy *)from)->seats * sizeof(toy_player));
}

bool watched_cue(const void *match, uint32_t index, ls_cue *found)
{
    static const char *const seats[] = {"0", "1", "2", "3"};
    if (!toy_game.cue(match, index, found))
        return false;
    *found = (ls_cue){found->frame, LS_NO_SEAT, "sound", "press", seats[found->seat]};
    return true;
}

static uint64_t stopwatch_us(void)
{
    return seen.clock_us;
}

void on_predicted_cue(void *context, const ls_cue *given, uint32_t id, uint32_t stage)
{
    (void)context;
    ck_assert(id < MAX_CUES && strcmp(given->value, "press") == 0);
    ck_assert_uint_eq(seen.stages[id], stage == LS_CUE_PREDICTED ? 0 : 1 << LS_CUE_PREDICTED);
    seen.stages[id] |= 1 << stage;
    seen.counts[stage]++;
}

static void on_cue(void *context, const ls_cue *given)
{
    (void)context, (void)given;
    seen.plain_cues++;
}

ls_game watched_game(kind how)
{
    ls_game game = toy_game;
    game.create = create;
    game.destroy = destroy;
    game.step = step;
    game.save = save;
    game.load = load;
    game.cue = watched_cue;
    game.predict = NULL;
    game.copy = how == BY_COPY ? copy : NULL;
    game.uses_globals = how == WITH_GLOBALS;
    return game;
}

testbed *create_duel(uint64_t seed, const ls_game *game, uint32_t players)
{
    memset(&seen, 0, sizeof seen);
    testbed *bed = bed_create(seed, players);
    bed->tick_hz = 60;
    bed_client *player = bed_add_client(bed);
    player->config.game = game;
    player->config.rollback_frames = 16;
    player->config.stopwatch_us = stopwatch_us;
    player->config.on_predicted_cue = on_predicted_cue;
    player->config.on_cue = on_cue;
    player->config.sample = NULL;
    player->buttons = 0;
    player->every_us = PERIOD_US;
    player->path.delay_us = 50000;
    return bed;
}

void draw(bed_client *client)
{
    uint64_t called_us = client->called_us, due_us = called_us + client->every_us;
    if (due_us > client->bed->now_us)
        bed_run(client->bed, (due_us - client->bed->now_us) / 1000);
    while (client->called_us == called_us)
        bed_run(client->bed, 1);
}

const toy_player *predicted_player(const bed_client *client)
{
    const toy *match = ls_match_state(ls_client_session_predicted_match(client->session));
    return &match->players[bed_status(client).seat];
}

uint32_t predicted_frame(const bed_client *client)
{
    return bed_status(client).frame + bed_status(client).predicted_frames;
}

bool give_command(bed_client *player)
{
    uint8_t number[4];
    ls_store_u32(number, seen.commands);
    bool accepted = ls_client_session_command(player->session, (ls_bytes){number, sizeof number},
                                              bed_client_now_us(player));
    seen.commands += accepted;
    return accepted;
}

uint32_t press(bed_client *player)
{
    uint32_t presses = predicted_player(player)->presses, frames = 0;
    player->buttons = TOY_PRESS;
    for (; predicted_player(player)->presses == presses; frames++)
        draw(player);
    player->buttons = 0;
    for (uint32_t rest = 3 + ls_random_below(&player->bed->random, 9); rest > 0; rest--)
        draw(player);
    return frames;
}

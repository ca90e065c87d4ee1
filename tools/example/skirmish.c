/* The rules of Skirmish. The backend sets the teams and the armies:
 *
 *     options        "0 0 1 1"                 each seat's team; by default they alternate
 *     player_data    "120 80 50"               soldiers, archers and knights, up to 300 in all
 *
 *     cc -shared -fPIC $(pkg-config --cflags lockstep) skirmish.c -o skirmish.so
 *     lockstepd --game ./skirmish.so --room-size 4 */
#include "skirmish.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SIGHT = 400, SPACING = 28, LOOK_EVERY_FRAMES = 8, BOT_ORDER_FRAMES = 10 };

static const struct {
    uint32_t health, damage;
    int reach, speed;
} kinds[KINDS] = {
    [SOLDIER] = {300, 3, 40, 8},
    [ARCHER] = {150, 2, 260, 7},
    [KNIGHT] = {420, 4, 40, 12},
};

#define FIELD(name)                 \
    {                               \
#name, LS_FIELD_UNSIGNED, 1 \
    }
static const ls_field player_fields[] = {FIELD(deployed), FIELD(team), FIELD(pointer),
                                         FIELD(anchor), FIELD(orders)};
static const ls_field unit_fields[] = {FIELD(health), FIELD(kind), FIELD(at), FIELD(goal),
                                       FIELD(target)};
static const ls_table tables[] = {
    {"player", MAX_PLAYERS, 5, player_fields},
    {"unit", UNITS, 5, unit_fields},
};

/* Reads numbers with spaces between them. Gives how many, or -1 for anything else. */
static int read_numbers(ls_bytes text, uint32_t *numbers, int capacity)
{
    int count = 0;
    for (size_t i = 0; i < text.size; i++) {
        uint32_t digit = (uint32_t)text.data[i] - '0';
        bool starts = i == 0 || text.data[i - 1] == ' ';
        if (text.data[i] == ' ')
            continue;
        if (digit > 9 || (starts ? count == capacity : numbers[count - 1] > 999))
            return -1;
        if (starts)
            numbers[count++] = 0;
        numbers[count - 1] = numbers[count - 1] * 10 + digit;
    }
    return count;
}

/* A refusal here is the backend's 400. */
static void *create(const ls_setup *setup, ls_sink error)
{
    uint32_t teams[MAX_PLAYERS] = {0, 1, 0, 1, 0, 1, 0, 1};
    ls_bytes options = {(const uint8_t *)setup->options, strlen(setup->options)};
    const char *fault = setup->seats > MAX_PLAYERS ? "skirmish is for at most 8 players"
                        : read_numbers(options, teams, MAX_PLAYERS) < 0
                            ? "the options must be each seat's team, such as \"0 0 1 1\""
                            : NULL;
    if (fault) {
        error.write(error.context, fault, strlen(fault));
        return NULL;
    }
    skirmish *game = calloc(1, sizeof *game);
    for (int seat = 0; game && seat < MAX_PLAYERS; seat++)
        game->players[seat].team = teams[seat];
    return game;
}

/* The Nth place of a square formation. */
static uint32_t place_near(uint32_t centre, uint32_t n, uint32_t count)
{
    int side = 1;
    while (side * side < (int)count)
        side++;
    return point(x_of(centre) + ((int)n % side - side / 2) * SPACING,
                 y_of(centre) + ((int)n / side - side / 2) * SPACING);
}

static void deploy(skirmish *game, uint32_t seat, const uint32_t counts[KINDS])
{
    uint32_t camp = point(game->players[seat].team % 2 ? WIDTH - 400 : 400, 300 + (int)seat * 280);
    unit *army = &game->units[seat * ARMY];
    memset(army, 0, ARMY * sizeof *army);
    for (uint32_t kind = 0, n = 0; kind < KINDS; kind++) {
        for (uint32_t i = 0; i < counts[kind] && n < ARMY; i++, n++) {
            uint32_t at = place_near(camp, n, ARMY);
            army[n] = (unit){kinds[kind].health, kind, at, at, 0};
        }
    }
    game->players[seat].deployed = 1;
}

/* A command is whatever the player sent, so every byte is checked. */
static void obey(skirmish *game, uint32_t seat, ls_bytes order)
{
    if (order.size < 4)
        return;
    const uint8_t *bytes = order.data;
    uint32_t goal = point(bytes[0] | bytes[1] << 8, bytes[2] | bytes[3] << 8);
    uint32_t count = (uint32_t)(order.size - 4) / 2;
    for (uint32_t n = 0; n < count; n++) {
        uint32_t number = (uint32_t)(bytes[4 + 2 * n] | bytes[5 + 2 * n] << 8);
        if (number / ARMY == seat)
            game->units[number].goal = place_near(goal, n, count);
    }
    game->players[seat].orders++;
}

static void apply(skirmish *game, const ls_event *event)
{
    uint32_t counts[KINDS] = {0};
    if (event->kind == LS_EVENT_JOIN && !game->players[event->seat].deployed)
        deploy(game, event->seat, (const uint32_t[KINDS]){120, 80, 40});
    else if (event->kind == LS_EVENT_PLAYER_DATA && read_numbers(event->data, counts, KINDS) > 0)
        deploy(game, event->seat, counts);
    else if (event->kind == LS_EVENT_COMMAND)
        obey(game, event->seat, event->data);
}

/* The longer of the two sides, which needs no square root. */
static int distance(uint32_t a, uint32_t b)
{
    int across = abs(x_of(a) - x_of(b)), down = abs(y_of(a) - y_of(b));
    return across > down ? across : down;
}

/* Its number + 1, or 0 if none is within `reach`. The lowest number settles a tie. */
static uint32_t nearest_enemy(const skirmish *game, uint32_t seat, uint32_t from, int reach)
{
    uint32_t found = 0;
    for (uint32_t other = 0; other < MAX_PLAYERS; other++) {
        if (!game->players[other].deployed || game->players[other].team == game->players[seat].team)
            continue;
        for (uint32_t n = other * ARMY; n < (other + 1) * ARMY; n++) {
            if (game->units[n].health > 0 && distance(from, game->units[n].at) < reach) {
                reach = distance(from, game->units[n].at);
                found = n + 1;
            }
        }
    }
    return found;
}

static void walk(unit *self, uint32_t to)
{
    int left = distance(self->at, to), speed = kinds[self->kind].speed;
    self->at = left <= speed ? to
                             : point(x_of(self->at) + (x_of(to) - x_of(self->at)) * speed / left,
                                     y_of(self->at) + (y_of(to) - y_of(self->at)) * speed / left);
}

/* A unit fights what is in reach, and once it is at its goal chases what it sees. */
static void act(skirmish *game, uint32_t number, uint32_t frame)
{
    unit *self = &game->units[number];
    if ((frame + number) % LOOK_EVERY_FRAMES == 0)
        self->target = nearest_enemy(game, number / ARMY, self->at, SIGHT);
    unit *enemy = self->target ? &game->units[self->target - 1] : NULL;
    uint32_t damage = kinds[self->kind].damage;
    if (enemy && distance(self->at, enemy->at) <= kinds[self->kind].reach) {
        enemy->health -= damage < enemy->health ? damage : enemy->health;
    } else if (enemy && self->at == self->goal) {
        walk(self, enemy->at);
        self->goal = self->at;
    } else {
        walk(self, self->goal);
    }
}

static void step(void *match, const ls_frame *frame)
{
    skirmish *game = match;
    for (uint32_t i = 0; i < frame->event_count; i++)
        apply(game, &frame->events[i]);
    for (uint32_t seat = 0; seat < frame->seats; seat++) {
        if (frame->filled[seat])
            continue;
        game->players[seat].pointer = frame->inputs[seat * INPUT_WORDS + WORD_POINTER];
        game->players[seat].anchor = frame->inputs[seat * INPUT_WORDS + WORD_ANCHOR];
    }
    for (uint32_t number = 0; number < frame->seats * ARMY; number++)
        if (game->units[number].health > 0)
            act(game, number, frame->number);
}

static void save(const void *match, ls_sink snapshot)
{
    uint8_t bytes[sizeof(skirmish)];
    for (size_t at = 0; at < sizeof bytes; at += 4) {
        uint32_t word;
        memcpy(&word, (const char *)match + at, 4);
        for (size_t i = 0; i < 4; i++)
            bytes[at + i] = (uint8_t)(word >> 8 * i);
    }
    snapshot.write(snapshot.context, bytes, sizeof bytes);
}

static bool load(void *match, ls_bytes snapshot)
{
    skirmish *game = match;
    if (snapshot.size != sizeof *game)
        return false;
    for (size_t at = 0; at < snapshot.size; at += 4) {
        uint32_t word = 0;
        for (size_t i = 0; i < 4; i++)
            word |= (uint32_t)snapshot.data[at + i] << 8 * i;
        memcpy((char *)match + at, &word, 4);
    }
    for (const unit *each = game->units; each < game->units + UNITS; each++)
        if (each->kind >= KINDS || each->target > UNITS)
            return false;
    return true;
}

static void copy(void *to, const void *from)
{
    memcpy(to, from, sizeof(skirmish));
}

/* The first seat with a living unit that is not of team `except`, or -1. */
static int survivor(const skirmish *game, uint32_t except)
{
    for (int number = 0; number < UNITS; number++)
        if (game->units[number].health > 0 && game->players[number / ARMY].team != except)
            return number / ARMY;
    return -1;
}

/* The team that is left, once another has come and been beaten; or -1. */
static int winner(const skirmish *game)
{
    int seat = survivor(game, UINT32_MAX);
    uint32_t team = seat < 0 ? UINT32_MAX : game->players[seat].team;
    bool opposed = false;
    for (const player *each = game->players; each < game->players + MAX_PLAYERS; each++)
        opposed |= each->deployed && each->team != team;
    return seat >= 0 && opposed && survivor(game, team) < 0 ? (int)team : -1;
}

static bool over(const void *match)
{
    return winner(match) >= 0;
}

static void result(const void *match, ls_sink json)
{
    char text[32] = "{\"winning_team\":null}";
    if (over(match))
        snprintf(text, sizeof text, "{\"winning_team\":%d}", winner(match));
    json.write(json.context, text, strlen(text));
}

static bool is_between(int value, int a, int b)
{
    return a < b ? a <= value && value <= b : b <= value && value <= a;
}

selection select_box(const skirmish *game, uint32_t seat, uint32_t corner, uint32_t opposite)
{
    selection chosen = {0};
    for (uint32_t n = seat * ARMY; n < (seat + 1) * ARMY; n++) {
        const unit *each = &game->units[n];
        if (each->health > 0 && is_between(x_of(each->at), x_of(corner), x_of(opposite)) &&
            is_between(y_of(each->at), y_of(corner), y_of(opposite)))
            chosen.units[chosen.count++] = (uint16_t)n;
    }
    return chosen;
}

size_t write_order(const selection *chosen, uint32_t goal, uint8_t order[MAX_ORDER_BYTES])
{
    for (size_t i = 0; i < 4; i++)
        order[i] = (uint8_t)(goal >> 8 * i);
    for (size_t n = 0; n < chosen->count; n++) {
        order[4 + 2 * n] = (uint8_t)chosen->units[n];
        order[5 + 2 * n] = (uint8_t)(chosen->units[n] >> 8);
    }
    return 4 + 2 * (size_t)chosen->count;
}

/* A bot plays as a person does: it drags a box round some of its units, and sends them at the
 * enemy. */
enum { BOT_CORNER, BOT_OPPOSITE, BOT_FRAMES, BOT_BOX = 700 };

static void bot_words(const void *match, uint32_t seat, ls_bot_memory *memory, uint32_t *words)
{
    (void)match, (void)seat;
    words[WORD_ANCHOR] = memory->words[BOT_CORNER];
    words[WORD_POINTER] = memory->words[BOT_OPPOSITE];
}

static void bot_command(const void *match, uint32_t seat, ls_bot_memory *memory, ls_sink command)
{
    const skirmish *game = match;
    uint32_t *kept = memory->words;
    if (++kept[BOT_FRAMES] % BOT_ORDER_FRAMES != 0)
        return;
    selection all = select_box(game, seat, point(0, 0), point(WIDTH, HEIGHT));
    if (all.count == 0)
        return;
    uint32_t at = game->units[all.units[(memory->seed + kept[BOT_FRAMES] * 31ULL) % all.count]].at;
    uint32_t enemy = nearest_enemy(game, seat, at, WIDTH);
    kept[BOT_CORNER] = point(x_of(at) - BOT_BOX / 2, y_of(at) - BOT_BOX / 2);
    kept[BOT_OPPOSITE] = point(x_of(at) + BOT_BOX / 2, y_of(at) + BOT_BOX / 2);
    selection chosen = select_box(game, seat, kept[BOT_CORNER], kept[BOT_OPPOSITE]);
    uint8_t order[MAX_ORDER_BYTES];
    if (enemy)
        command.write(command.context, order,
                      write_order(&chosen, game->units[enemy - 1].at, order));
}

static void cheat(void *match, uint32_t seat)
{
    skirmish *game = match;
    game->units[seat * ARMY].health += 5000;
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "skirmish",
        .rules = 1,
        .create = create,
        .destroy = free,
        .step = step,
        .save = save,
        .load = load,
        .tables = tables,
        .table_count = 2,
        .over = over,
        .result = result,
        .cheat = cheat,
        .input_words = INPUT_WORDS,
        .max_command_bytes = MAX_ORDER_BYTES,
        .command_bytes_per_second = 12 * MAX_ORDER_BYTES,
        .bot_words = bot_words,
        .bot_command = bot_command,
        .copy = copy,
    };
    return &game;
}

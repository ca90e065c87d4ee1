/* A game with the troubles of real ones. Its world names them, as in "crash=10,state=1000".
 *
 *   crash=F  hang=F  exit=F   the step of frame F does that
 *   babble=F  scribble=F      it writes nonsense to its pipe; over its activity, and crashes
 *   leak=F                    in a worker, it leaks 20 MB a step from then on
 *   badsave=F  badview=1      `save` crashes from frame F on; `view` crashes
 *   forget=1  random=1        `save` omits a timer; the step depends on the process
 *   stale=1  badjson=1        `load` leaves a cache as it was; `result` writes no JSON
 *   state=N                   N KiB of state, mostly zeros
 *   load=MS  cost=US          in a worker, `create` takes that long; each step works that long
 *   chatter=1                 each step prints 100 lines
 *   orders=N                  each bot gives 10 numbered orders of N bytes, for gold if in turn
 *   refuse=1                  `create` refuses
 *
 * Builds differ in RULES, in STRIDE, which changes the step, and in GLOBALS. */
#include <lockstep/game.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#ifndef RULES
#define RULES 1
#endif
#ifndef STRIDE
#define STRIDE 1
#endif
#ifndef GLOBALS
#define GLOBALS 0
#endif

enum { WORKER_RESPONSES = 4, WORKER_ACTIVITY = 5, LEAK_BYTES = 20000000 };

typedef struct saved {
    uint32_t frame, digest, gold, bells;
} saved;

typedef struct state {
    saved saved;
    uint32_t timer, cached_frame;
    const char *world;
    size_t ballast_bytes;
    uint8_t *ballast;
} state;

static state only;
static void *volatile leaked;

static uint32_t trouble(const state *match, const char *name)
{
    const char *at = strstr(match->world, name);
    return at ? (uint32_t)strtoul(at + strlen(name), NULL, 10) : 0;
}

static bool has_begun(const state *match, const char *name)
{
    return trouble(match, name) != 0 && match->saved.frame >= trouble(match, name);
}

static void work(uint32_t us)
{
    clock_t until = clock() + (clock_t)us;
    while (us > 0 && clock() < until)
        continue;
}

static void *create(const ls_setup *setup, ls_sink error)
{
    state start = {.world = setup->world, .saved.digest = (uint32_t)setup->content.size};
    if (trouble(&start, "refuse=")) {
        error.write(error.context, "no such world", strlen("no such world"));
        return NULL;
    }
    if (getenv("LOCKSTEP_WORKER"))
        usleep(trouble(&start, "load=") * 1000);
    state *match = GLOBALS ? &only : malloc(sizeof *match);
    if (!match)
        abort();
    *match = start;
    match->ballast_bytes = (size_t)trouble(match, "state=") << 10;
    match->ballast = calloc(1, match->ballast_bytes + 1);
    return match;
}

static void destroy(void *match)
{
    free(((state *)match)->ballast);
    if (!GLOBALS)
        free(match);
}

/* As a real crash does, though a sanitizer would rather report it. */
static void crash(void)
{
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

static void make_trouble(state *match)
{
    if (has_begun(match, "crash=")) {
        fprintf(stderr, "about to crash \033[2J\n");
        crash();
    }
    if (has_begun(match, "scribble=") && write(WORKER_ACTIVITY, (uint32_t[]){7, 7, 7, 7}, 16) > 0)
        crash();
    while (has_begun(match, "hang="))
        pause();
    if (has_begun(match, "exit="))
        _exit(3);
    if (has_begun(match, "babble=") && write(WORKER_RESPONSES, "\xff\xff\xff\x7f nonsense", 13) < 0)
        abort();
    if (has_begun(match, "leak=") && getenv("LOCKSTEP_WORKER") && (leaked = malloc(LEAK_BYTES)))
        memset(leaked, 1, LEAK_BYTES);
    for (int i = 0; i < 100 && trouble(match, "chatter="); i++)
        printf("chatter\n");
    if (getenv("LOCKSTEP_WORKER"))
        work(trouble(match, "cost="));
}

static void step(void *context, const ls_frame *frame)
{
    state *match = context;
    match->saved.frame = frame->number;
    make_trouble(match);
    for (uint32_t seat = 0; seat < frame->seats; seat++)
        match->saved.digest = match->saved.digest * 31 + frame->inputs[seat] + STRIDE;
    for (uint32_t i = 0; i < frame->event_count; i++)
        match->saved.gold += frame->events[i].kind == LS_EVENT_ADMIN ||
                             (frame->events[i].kind == LS_EVENT_COMMAND &&
                              frame->events[i].data.data[0] == match->saved.gold);
    if (trouble(match, "random="))
        match->saved.bells += (uint32_t)getpid();
    if (trouble(match, "forget="))
        match->saved.bells += ++match->timer / 4;
    if (trouble(match, "stale=") && match->cached_frame != 0)
        match->saved.bells += match->cached_frame + 1 - frame->number;
    match->cached_frame = frame->number;
    if (match->ballast_bytes > 0)
        match->ballast[frame->number * 4099 % match->ballast_bytes]++;
}

static void save(const void *context, ls_sink snapshot)
{
    const state *match = context;
    if (has_begun(match, "badsave="))
        crash();
    uint32_t rows = (uint32_t)(match->ballast_bytes >> 10);
    snapshot.write(snapshot.context, &match->saved, sizeof match->saved);
    snapshot.write(snapshot.context, &rows, sizeof rows);
    for (uint32_t row = 0; row < rows; row++) {
        snapshot.write(snapshot.context, &row, sizeof row);
        snapshot.write(snapshot.context, match->ballast + ((size_t)row << 10), 1 << 10);
    }
}

static bool load(void *context, ls_bytes snapshot)
{
    state *match = context;
    size_t rows = match->ballast_bytes >> 10, head = sizeof match->saved + 4, row = 4 + (1 << 10);
    if (snapshot.size != head + rows * row)
        return false;
    memcpy(&match->saved, snapshot.data, sizeof match->saved);
    for (size_t i = 0; i < rows; i++)
        memcpy(match->ballast + (i << 10), snapshot.data + head + i * row + 4, 1 << 10);
    return true;
}

static void write_frame(const void *match, ls_sink json)
{
    char text[64];
    int size =
        snprintf(text, sizeof text, "{\"frame\":%u,\"gold\":%u,\"stride\":%d}",
                 ((const state *)match)->saved.frame, ((const state *)match)->saved.gold, STRIDE);
    json.write(json.context, text, (size_t)size);
}

static void result(const void *match, ls_sink json)
{
    if (trouble(match, "badjson="))
        json.write(json.context, "{\"a\":", strlen("{\"a\":"));
    else
        write_frame(match, json);
}

static void view(const void *match, uint32_t seat, ls_sink json)
{
    (void)seat;
    if (trouble(match, "badview="))
        crash();
    write_frame(match, json);
}

static bool show(const void *match, const ls_game_call *call)
{
    view(match, call->seat, call->json);
    return true;
}

static bool give_gold(const void *match, const ls_game_call *call)
{
    (void)match;
    call->text.write(call->text.context, call->argv[0], strlen(call->argv[0]));
    call->event.write(call->event.context, "g", 1);
    return strcmp(call->argv[0], "please") == 0;
}

static void bot_command(const void *match, uint32_t seat, ls_bot_memory *memory, ls_sink command)
{
    (void)seat;
    uint32_t size = trouble(match, "orders="), *given = &memory->words[10];
    for (uint32_t i = 0; i < size && *given < 10; i++)
        command.write(command.context, &(uint8_t){(uint8_t)*given}, 1);
    *given += *given < 10;
}

static void cheat(void *match, uint32_t seat)
{
    (void)seat;
    ((state *)match)->saved.gold += 9999;
}

const ls_game *ls_game_entry(void)
{
    static const ls_field fields[] = {{"frame"}, {"digest"}, {"gold"}, {"bells"}};
    static const ls_field ballast[] = {{"words", LS_FIELD_UNSIGNED, 256}};
    static const ls_table tables[] = {
        {"match", 1, 4, fields},
        {"ballast", LS_TABLE_SPARSE, 1, ballast},
    };
    static const ls_game_command commands[] = {
        {"show", NULL, "", "Show the state", show},
        {"gold", "g", "WORD", "Give gold, if asked nicely", give_gold},
    };
    static const ls_game game = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "troubled",
        .rules = RULES,
        .create = create,
        .destroy = destroy,
        .step = step,
        .save = save,
        .load = load,
        .tables = tables,
        .table_count = 2,
        .commands = commands,
        .command_count = 2,
        .result = result,
        .view = view,
        .cheat = cheat,
        .uses_globals = GLOBALS,
        .bot_command = bot_command,
    };
    return &game;
}

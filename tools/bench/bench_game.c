/* The game of the benchmarks of workers. It costs next to nothing, unless its world names a
 * trouble, as in "cost=2000". Only a worker has the trouble, so the bots that play it stay cheap.
 *
 *   cost=US    each step works that long
 *   spike=MS   one step in 60 works that long
 *   load=MS    `create` works that long; so it does for BENCH_LOAD_MS, if that is set
 *   crash=F    the step of frame F crashes
 *   hang=F     it never ends
 *   state=KIB  that much more state, mostly zeros; the bots have this too */
#include <lockstep/game.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>

enum { SPIKE_EVERY_FRAMES = 60 };

typedef struct match {
    uint32_t cost_us, spike_ms, crash_frame, hang_frame;
    size_t size;
    uint8_t state[];
} match;

static uint32_t number_of(const char *text)
{
    return text ? (uint32_t)strtoul(text, NULL, 10) : 0;
}

static uint32_t setting(const char *world, const char *name)
{
    const char *at = strstr(world, name);
    return number_of(at ? at + strlen(name) : NULL);
}

static void work(uint64_t us)
{
    if (us == 0)
        return;
    for (clock_t until = clock() + (clock_t)us; clock() < until;)
        continue;
}

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)error;
    size_t size = 64 + ((size_t)setting(setup->world, "state=") << 10);
    match *self = calloc(1, sizeof *self + size);
    if (!self)
        return NULL;
    self->size = size;
    if (getenv("LOCKSTEP_WORKER")) {
        self->cost_us = setting(setup->world, "cost=");
        self->spike_ms = setting(setup->world, "spike=");
        self->crash_frame = setting(setup->world, "crash=");
        self->hang_frame = setting(setup->world, "hang=");
        work(1000ULL * (setting(setup->world, "load=") + number_of(getenv("BENCH_LOAD_MS"))));
    }
    return self;
}

static void crash(void)
{
    prctl(PR_SET_DUMPABLE, 0); /* leave no core behind */
    signal(SIGSEGV, SIG_DFL);
    raise(SIGSEGV);
}

static void step(void *state, const ls_frame *frame)
{
    match *self = state;
    if (frame->number == self->crash_frame)
        crash();
    while (frame->number == self->hang_frame)
        work(1000000);
    work(self->cost_us + (frame->number % SPIKE_EVERY_FRAMES ? 0 : 1000ULL * self->spike_ms));
    for (uint32_t seat = 0; seat < frame->seats; seat++)
        self->state[(frame->number * 4099ULL + seat) % self->size] += (uint8_t)frame->inputs[seat];
}

static void save(const void *state, ls_sink snapshot)
{
    const match *self = state;
    snapshot.write(snapshot.context, self->state, self->size);
}

static bool load(void *state, ls_bytes snapshot)
{
    match *self = state;
    if (snapshot.size == self->size)
        memcpy(self->state, snapshot.data, snapshot.size);
    return snapshot.size == self->size;
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "bench",
        .rules = 1,
        .create = create,
        .destroy = free,
        .step = step,
        .save = save,
        .load = load,
        .legal_bits = 0xff,
    };
    return &game;
}

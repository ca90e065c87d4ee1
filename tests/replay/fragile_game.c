/* A game with every hook that a server calls, any of which crashes on demand.
 *
 *   CRASH_IN, CRASH_AT   the hook, and the one frame at which it does
 *   ENDING               what `result` writes, which a rehearsal takes as its replay's ending */
#include <lockstep/game.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

static void enter(const void *match, const char *hook)
{
    const char *in = getenv("CRASH_IN"), *at = getenv("CRASH_AT");
    if (in && at && strcmp(in, hook) == 0 && strtoul(at, NULL, 10) == *(const uint32_t *)match) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
}

static void *create(const ls_setup *setup, ls_sink error)
{
    (void)setup, (void)error;
    enter(&(uint32_t){0}, "create");
    return calloc(1, sizeof(uint32_t));
}

static void step(void *match, const ls_frame *frame)
{
    *(uint32_t *)match = frame->number;
    enter(match, "step");
}

static void save(const void *match, ls_sink snapshot)
{
    enter(match, "save");
    snapshot.write(snapshot.context, match, sizeof(uint32_t));
}

static bool load(void *match, ls_bytes snapshot)
{
    if (snapshot.size != sizeof(uint32_t))
        return false;
    memcpy(match, snapshot.data, snapshot.size);
    enter(match, "load");
    return true;
}

static uint64_t checksum(const void *match)
{
    enter(match, "checksum");
    return *(const uint32_t *)match + 1;
}

static bool over(const void *match)
{
    enter(match, "over");
    return false;
}

static void result(const void *match, ls_sink json)
{
    enter(match, "result");
    const char *ending = getenv("ENDING");
    if (ending)
        json.write(json.context, ending, strlen(ending));
}

static void persist(const void *match, ls_sink progress)
{
    (void)progress;
    enter(match, "persist");
}

static uint32_t checkpoints(const void *match)
{
    enter(match, "checkpoints");
    return 0;
}

static bool cue(const void *match, uint32_t index, ls_cue *found)
{
    (void)index, (void)found;
    enter(match, "cue");
    return false;
}

static void map(const void *match, ls_sink json)
{
    (void)json;
    enter(match, "map");
}

static void view(const void *match, uint32_t seat, ls_sink json)
{
    (void)seat, (void)json;
    enter(match, "view");
}

const ls_game *ls_game_entry(void)
{
    static const ls_game game = {
        .interface_version = LS_GAME_INTERFACE,
        .size = sizeof(ls_game),
        .name = "fragile",
        .rules = 1,
        .create = create,
        .destroy = free,
        .step = step,
        .save = save,
        .load = load,
        .checksum = checksum,
        .over = over,
        .result = result,
        .persist = persist,
        .checkpoints = checkpoints,
        .cue = cue,
        .map = map,
        .view = view,
    };
    return &game;
}

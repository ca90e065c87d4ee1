/* Finds out whether the game would start a match in a world, by starting one off the loop. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "worker/remote.h"

enum { TIMED_STEPS = 4, MAX_CHECKS = 256 };

/* The first step may do things once, and is left out. A game that fails here fails its rooms. */
static ls_room_cost measure(ls_match *trial)
{
    const ls_header *header = ls_match_header(trial);
    ls_process_usage before = {0};
    for (uint32_t frame = 1; frame <= 1 + TIMED_STEPS; frame++) {
        ls_match_step_idle(trial);
        if (frame == 1)
            before = ls_remote_usage(trial);
    }
    ls_process_usage after = ls_remote_usage(trial);
    if (ls_remote_fault(trial))
        return (ls_room_cost){.tick_hz = header->tick_hz};
    return (ls_room_cost){(after.cpu_ns - before.cpu_ns) / TIMED_STEPS, after.bytes,
                          header->tick_hz};
}

bool ls_try_world(const ls_settings *settings, ls_content *build, const char *world,
                  ls_room_cost *cost, ls_error *error)
{
    ls_header header = ls_daemon_header(settings, build, world, (ls_bytes){0});
    ls_match *trial = ls_match_create(build, &header, (ls_bytes){0}, error);
    if (!trial)
        return false;
    if (cost && ls_remote_game_of(build->game) && settings->max_load_percent < 100)
        *cost = measure(trial);
    ls_match_destroy(trial);
    return true;
}

typedef struct world_check {
    ls_job job;
    ls_daemon *daemon;
    ls_content *build;
    char world[LS_WORLD_BYTES];
    ls_world_checked *done;
    void *context;
    bool playable;
    ls_room_cost cost;
    ls_error error;
    struct world_check *next;
} world_check;

static bool is_known(const ls_worlds *worlds, const char *world)
{
    for (size_t i = 0; i < LS_MIN(worlds->known_count, LS_COUNT(worlds->known)); i++)
        if (strcmp(worlds->known[i], world) == 0)
            return true;
    return false;
}

static void run_check(ls_job *job)
{
    world_check *check = (world_check *)job;
    const ls_settings *settings = check->daemon->settings;
    ls_room_cost *cost = strcmp(check->world, settings->world) == 0 ? &check->cost : NULL;
    check->playable = ls_try_world(settings, check->build, check->world, cost, &check->error);
}

/* Answers all who have asked about that world meanwhile. */
static void finish_check(ls_job *job)
{
    world_check first = *(world_check *)job;
    ls_daemon *daemon = first.daemon;
    ls_worlds *worlds = &daemon->worlds;
    if (first.playable && first.build == daemon->builds.at[0])
        memcpy(worlds->known[worlds->known_count++ % LS_COUNT(worlds->known)], first.world,
               sizeof first.world);
    if (daemon->load.room_cost.tick_hz == 0)
        daemon->load.room_cost = first.cost;
    for (world_check **link = &worlds->checks; *link;) {
        world_check *check = *link;
        if (strcmp(check->world, first.world) != 0) {
            link = &check->next;
            continue;
        }
        *link = check->next;
        worlds->check_count--;
        check->done(check->context, first.playable ? NULL : first.error.text);
        ls_content_release(check->build);
        free(check);
    }
}

bool ls_daemon_check_world(ls_daemon *daemon, const char *world, ls_world_checked *done,
                           void *context)
{
    ls_worlds *worlds = &daemon->worlds;
    if (is_known(worlds, world)) {
        done(context, NULL);
        return true;
    }
    if (worlds->check_count == MAX_CHECKS)
        return false;
    bool under_way = false;
    for (const world_check *other = worlds->checks; other; other = other->next)
        under_way |= strcmp(other->world, world) == 0;

    world_check *check = ls_alloc(1, sizeof *check);
    *check = (world_check){{run_check, finish_check},
                           daemon,
                           ls_content_retain(daemon->builds.at[0]),
                           .done = done,
                           .context = context,
                           .next = worlds->checks};
    ls_text_copy(check->world, sizeof check->world, world);
    worlds->checks = check;
    worlds->check_count++;
    ls_work_queue *shortest = worlds->queues;
    for (size_t i = 1; i < LS_COUNT(worlds->queues); i++)
        shortest = worlds->queues[i].count < shortest->count ? &worlds->queues[i] : shortest;
    if (!under_way)
        ls_work_queue_add(shortest, &check->job);
    return true;
}

void ls_daemon_forget_worlds(ls_daemon *daemon)
{
    daemon->worlds.known_count = 0;
}

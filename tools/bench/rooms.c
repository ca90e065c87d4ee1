#include "bench/rooms.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"

struct ls_last_frame {
    uint32_t number;
    uint64_t came_us;
    uint32_t count; /* since the last reset */
};

bool ls_bench_trial_open(ls_trial *trial, const char *const *flags, ls_error *error)
{
    ls_path game = ls_shipped_library("tools/bench/bench-game.so");
    return ls_trial_open(trial, game.text, flags, error);
}

static void on_frame(void *context, const ls_bot *bot, const ls_frame *frame)
{
    ls_timed_rooms *rooms = context;
    struct ls_last_frame *last = &rooms->last[bot->plan.number];
    if (frame->number <= last->number)
        return; /* it is catching up again, after a reconnect */
    uint64_t now_us = ls_client_now_us();
    if (last->came_us > 0) {
        rooms->gap_us = LS_MAX(rooms->gap_us, now_us - last->came_us);
        rooms->skips += frame->number != last->number + 1;
    }
    rooms->frames++;
    *last = (struct ls_last_frame){frame->number, now_us, last->count + 1};
}

static bool order_one(ls_timed_rooms *rooms, ls_trial *trial, const char *world, ls_error *error)
{
    ls_buffer order = {0}, answer = {0};
    ls_print(&order, "{\"players\":[\"bot\"],\"world\":\"%s\"}", world);
    bool ordered = ls_trial_call(trial, "/v1/rooms", ls_buffer_text(&order), &answer, error);
    cJSON *room = cJSON_Parse(ls_buffer_text(&answer));
    ls_words_add(&rooms->tickets, ls_strdup(ls_get_string(ls_get_item(room, "tickets"), "bot")));
    cJSON_Delete(room);
    ls_buffer_free(&order);
    ls_buffer_free(&answer);
    return ordered;
}

/* With no jitter buffer, a bot runs each frame as it comes. */
bool ls_timed_rooms_order(ls_timed_rooms *rooms, ls_trial *trial, uint32_t count, const char *world,
                          ls_error *error)
{
    rooms->count = count;
    rooms->last = ls_alloc(count, sizeof *rooms->last);
    for (uint32_t i = 0; i < count; i++)
        if (!order_one(rooms, trial, world, error))
            return false;
    ls_bot_group_config bots = {
        .plan.buffer_frames = LS_BUFFER_OFF,
        .count = count,
        .tickets = rooms->tickets,
        .frame = on_frame,
        .context = rooms,
    };
    rooms->bots = ls_trial_add_bots(trial, &bots, error);
    return rooms->bots != NULL;
}

typedef struct frame_wait {
    const ls_timed_rooms *rooms;
    uint32_t frames;
} frame_wait;

static bool have_run(void *context)
{
    const frame_wait *wait = context;
    for (uint32_t i = 0; i < wait->rooms->count; i++)
        if (wait->rooms->last[i].count < wait->frames)
            return false;
    return true;
}

bool ls_timed_rooms_await(ls_timed_rooms *rooms, ls_trial *trial, uint32_t frames, ls_error *error)
{
    return ls_trial_until(trial, have_run, &(frame_wait){rooms, frames}, "the rooms' frames",
                          error);
}

void ls_timed_rooms_reset(ls_timed_rooms *rooms)
{
    rooms->frames = rooms->skips = rooms->gap_us = 0;
    for (uint32_t i = 0; i < rooms->count; i++)
        rooms->last[i].count = 0;
}

void ls_timed_rooms_free(ls_timed_rooms *rooms)
{
    for (size_t i = 0; i < rooms->tickets.count; i++)
        free((char *)rooms->tickets.at[i]);
    ls_words_free(&rooms->tickets);
    free(rooms->last);
}

/* The number after `label` at the start of a line of /proc/PID/NAME, or 0. */
static long proc_number(pid_t process, const char *name, const char *label)
{
    char text[256];
    snprintf(text, sizeof text, "/proc/%d/%s", process, name);
    FILE *file = fopen(text, "r");
    if (!file)
        return 0;
    long number = 0;
    while (number == 0 && fgets(text, sizeof text, file))
        if (strncmp(text, label, strlen(label)) == 0)
            number = strtol(text + strlen(label), NULL, 10);
    fclose(file);
    return number;
}

static double cpu_us_of(pid_t process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec * 1e6 + (double)used.tv_nsec / 1e3;
}

ls_server_usage ls_server_usage_of(pid_t daemon)
{
    ls_server_usage usage = {cpu_us_of(daemon)};
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t process = (pid_t)strtol(entry->d_name, NULL, 10);
        if (process <= 0 || proc_number(process, "status", "PPid:") != daemon)
            continue;
        usage.cpu_us += cpu_us_of(process);
        usage.workers++;
        usage.a_worker = process;
        usage.worker_bytes += 1024 * (double)proc_number(process, "smaps_rollup", "Pss:");
    }
    if (processes)
        closedir(processes);
    return usage;
}

#include "bot/bot.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "wire/messages.h"

enum {
    CHEAT_AFTER_FRAMES = 20, /* early enough for the shortest match that is worth refereeing */
    DROP_OUT_AFTER_FRAMES = 30,
    RETURN_US = 5000000, /* ample for finding a connection dead, and making another */
};

static void update(ls_bot *bot);

static void sample(void *context, const ls_match *match, uint32_t seat, uint32_t *words)
{
    ls_match_bot_input(match, seat, &((ls_bot *)context)->memory, words);
}

static void start_countdown(ls_bot *bot)
{
    uint64_t stay_us = bot->plan.stay_ms * 1000ULL;
    bot->leave_us = stay_us ? ls_client_now_us() + stay_us : UINT64_MAX;
}

/* Once on each connection, since the snapshot that follows a reconnect undoes it unseen. */
static void cheat(ls_bot *bot)
{
    const ls_client_status *status = &bot->status;
    if (status->desyncs > 0 || status->seat == LS_NO_SEAT ||
        bot->cheated_connections > status->reconnects)
        return;
    bot->cheated_connections = status->reconnects + 1;
    ls_match_cheat(ls_client_confirmed(bot->client), status->seat);
}

static void give_command(ls_bot *bot)
{
    if (bot->status.seat == LS_NO_SEAT)
        return;
    if (bot->command.size == 0)
        ls_match_bot_command(ls_client_confirmed(bot->client), bot->status.seat, &bot->memory,
                             ls_buffer_sink(&bot->command));
    if (bot->command.size > 0 &&
        ls_client_command(bot->client, bot->command.data, bot->command.size))
        ls_buffer_clear(&bot->command);
}

static void on_frame(void *context, const ls_frame *frame)
{
    ls_bot *bot = context;
    uint64_t checksum = bot->status.checksum;
    ls_client_get_status(bot->client, &bot->status);
    if (bot->status.checksum != checksum)
        bot->checked_frame = frame->number;
    if (++bot->frames_run == 1) {
        bot->began_us = ls_client_now_us();
        start_countdown(bot);
    }
    bot->events.frame(bot->events.context, bot, frame);
    bot->stepped_us = ls_client_now_us();
    give_command(bot);
    if (bot->plan.cheats && bot->frames_run >= CHEAT_AFTER_FRAMES)
        cheat(bot);
}

static void on_readable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    update(poll->data);
}

static void free_poll(uv_handle_t *poll)
{
    free(poll);
}

static void forget_socket(ls_bot *bot)
{
    if (bot->poll)
        uv_close((uv_handle_t *)bot->poll, free_poll);
    bot->poll = NULL;
}

static void watch_socket(ls_bot *bot)
{
    if (bot->poll)
        return;
    uv_poll_t *poll = ls_alloc(1, sizeof *poll);
    if (uv_poll_init_socket(bot->timer.loop, poll, (int)ls_client_descriptor(bot->client)) != 0) {
        free(poll);
        return;
    }
    poll->data = bot;
    bot->poll = poll;
    uv_poll_start(poll, UV_READABLE, on_readable);
}

static void on_timer(uv_timer_t *timer)
{
    update(timer->data);
}

/* libuv counts whole milliseconds from the start of the loop's turn, and a timer of none would
 * starve the sockets. */
static void wake_at(ls_bot *bot, uint64_t due_us)
{
    uint64_t now_us = ls_client_now_us();
    uint64_t wait_us = due_us > now_us ? LS_MIN(due_us - now_us, UINT32_MAX) : 0;
    uint64_t due_ms = (uv_hrtime() / 1000 + wait_us + 999) / 1000;
    uint64_t turn_ms = uv_now(bot->timer.loop);
    uv_timer_start(&bot->timer, on_timer, due_ms > turn_ms ? due_ms - turn_ms : 1, 0);
}

static void free_bot(uv_handle_t *timer)
{
    free(timer->data);
}

static void end(ls_bot *bot, ls_bot_outcome outcome, const ls_client_status *before)
{
    bot->outcome = outcome;
    forget_socket(bot);
    bot->events.changed(bot->events.context, bot, before);
    ls_client_close(bot->client);
    ls_buffer_free(&bot->command);
    uv_close((uv_handle_t *)&bot->timer, free_bot);
}

/* A bot that has a room waits for its first frame, however long that takes. */
static uint64_t leave_due_us(const ls_bot *bot)
{
    return ls_bot_has_room(bot) && bot->frames_run == 0 ? UINT64_MAX : bot->leave_us;
}

static bool slept_through_the_end(const ls_bot *bot)
{
    const char *message = bot->status.message;
    return bot->thawed_us != 0 && ls_client_now_us() < bot->thawed_us + RETURN_US &&
           (strcmp(message, ls_reason_text(LS_REASON_OVER)) == 0 ||
            strcmp(message, ls_reason_text(LS_REASON_NO_ROOM)) == 0);
}

static ls_bot_outcome outcome_of(ls_bot *bot)
{
    ls_client_status *status = &bot->status;
    uint32_t limit = ls_game_limits(bot->plan.content->game).command_bytes;
    if (bot->command.size > limit) {
        snprintf(status->message, sizeof status->message,
                 "bot_command wrote %zu bytes, and the limit is %u", bot->command.size, limit);
        return LS_BOT_LOST;
    }
    if (status->state == LS_CLIENT_ENDED)
        return LS_BOT_FINISHED;
    if (status->state == LS_CLIENT_FAILED && slept_through_the_end(bot))
        return LS_BOT_LEFT;
    if (status->state == LS_CLIENT_FAILED)
        return ls_bot_has_room(bot) ? LS_BOT_LOST : LS_BOT_NOT_ADMITTED;
    if (ls_client_now_us() < leave_due_us(bot))
        return LS_BOT_BUSY;
    if (ls_bot_has_room(bot) && status->state != LS_CLIENT_RECONNECTING)
        return LS_BOT_LEFT;
    if (!status->message[0])
        ls_text_copy(status->message, sizeof status->message,
                     status->state == LS_CLIENT_QUEUED ? "it was still in the queue"
                                                       : "it was still connecting");
    return ls_bot_has_room(bot) ? LS_BOT_LOST : LS_BOT_NOT_ADMITTED;
}

static void update(ls_bot *bot)
{
    ls_client_status before = bot->status;
    ls_client_update(bot->client, 0);
    ls_client_get_status(bot->client, &bot->status);
    ls_bot_outcome outcome = outcome_of(bot);
    if (outcome != LS_BOT_BUSY) {
        end(bot, outcome, &before);
        return;
    }
    watch_socket(bot);
    uint64_t due_us = ls_client_due_us(bot->client);
    wake_at(bot, LS_MIN(due_us, leave_due_us(bot)));
    bot->events.changed(bot->events.context, bot, &before);
    if (bot->plan.away_ms > 0 && !bot->has_dropped_out && bot->frames_run >= DROP_OUT_AFTER_FRAMES)
        ls_bot_drop_out(bot, bot->plan.away_ms);
}

ls_bot *ls_bot_start(uv_loop_t *loop, const ls_bot_plan *plan, const ls_bot_events *events,
                     ls_error *error)
{
    ls_bot *bot = ls_alloc(1, sizeof *bot);
    *bot = (ls_bot){
        .plan = *plan,
        .events = *events,
        .status.size = sizeof bot->status,
        .memory.seed = plan->seed,
    };
    snprintf(bot->name, sizeof bot->name, "%s-%u", plan->cheats ? "cheat" : "bot",
             plan->number + 1);

    ls_client_config config = {
        .size = sizeof config,
        .buffer_frames = plan->buffer_frames,
        .rollback_frames = plan->rollback_frames,
        .ticket = plan->ticket,
        .server = plan->server,
        .name = bot->name,
        .on_frame = on_frame,
        .context = bot,
    };
    ls_client_extras extras = {
        .content = plan->content,
        .impairment = ls_impairs(&plan->impairment) ? &plan->impairment : NULL,
        .sample = sample,
    };
    bot->client = ls_client_open_with(&config, &extras, error);
    if (!bot->client) {
        free(bot);
        return NULL;
    }
    uv_timer_init(loop, &bot->timer);
    bot->timer.data = bot;
    start_countdown(bot);
    wake_at(bot, 0);
    return bot;
}

void ls_bot_leave(ls_bot *bot)
{
    end(bot, LS_BOT_LEFT, &bot->status);
}

void ls_bot_freeze(ls_bot *bot, uint32_t time_ms)
{
    forget_socket(bot);
    bot->thawed_us = ls_client_now_us() + time_ms * 1000ULL;
    wake_at(bot, bot->thawed_us);
}

void ls_bot_drop_out(ls_bot *bot, uint32_t time_ms)
{
    bot->has_dropped_out = true;
    ls_client_drop_out(bot->client);
    ls_bot_freeze(bot, time_ms);
}

void ls_bot_change_address(ls_bot *bot)
{
    int descriptor = (int)ls_client_descriptor(bot->client);
    struct sockaddr_storage bound = {0};
    getsockname(descriptor, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
    int fresh = bot->poll ? socket(bound.ss_family, SOCK_DGRAM, 0) : -1;
    if (fresh < 0)
        return;
    forget_socket(bot);
    fcntl(fresh, F_SETFL, O_NONBLOCK);
    dup2(fresh, descriptor);
    close(fresh);
    watch_socket(bot);
}

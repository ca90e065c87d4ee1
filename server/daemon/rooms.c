/* The two ways for a new room to begin: from the queue, and by a backend's order. */
#include <sodium.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "store/room_id.h"

static uint64_t random_u64(void)
{
    uint64_t value;
    randombytes_buf(&value, sizeof value);
    return value;
}

bool ls_daemon_is_playing(const ls_daemon *daemon, const char *match)
{
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next) {
        const char *id = hosted->outcome.room;
        if (strcmp(id, match) == 0 || ls_room_id_is_for(id, match))
            return true;
    }
    return ls_daemon_is_reading_journals(daemon);
}

bool ls_daemon_awaits_result(const ls_daemon *daemon, const char *room)
{
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next)
        if (strcmp(hosted->outcome.room, room) == 0)
            return true;
    return ls_archive_has(daemon->archive, room) || ls_resume_has_failed(daemon, room);
}

ls_header ls_daemon_header(const ls_settings *settings, const ls_content *content,
                           const char *world, ls_bytes progress)
{
    ls_header header = ls_match_header_for(content, progress);
    header.seats = settings->queue.room_size;
    header.seed = random_u64();
    if (settings->tick_hz)
        header.tick_hz = settings->tick_hz;
    ls_text_copy(header.world, sizeof header.world, world[0] ? world : settings->world);
    return header;
}

static bool plan_room(const ls_daemon *daemon, const char *world, uint32_t rules, ls_bytes progress,
                      ls_room_plan *plan, ls_error *error)
{
    plan->content = ls_builds_find(&daemon->builds, rules, error);
    if (!plan->content)
        return false;
    plan->settings = daemon->settings->room;
    plan->progress = progress;
    plan->header = ls_daemon_header(daemon->settings, plan->content, world, progress);
    plan->header.rules = rules;
    return ls_header_suits(&plan->header, plan->content->game, error);
}

bool ls_daemon_plan_for_queue(void *context, const char *world, uint32_t rules, ls_room_plan *plan,
                              ls_error *error)
{
    if (!plan_room(context, world, rules, (ls_bytes){0}, plan, error))
        return false;
    ls_room_id_make(plan->id, "", time(NULL));
    plan->user = ls_hosted_room_add(context, plan->id, "");
    return true;
}

bool ls_daemon_make_ticket(const ls_daemon *daemon, ls_claims *claims, ls_buffer *ticket,
                           ls_error *error)
{
    memcpy(claims->server_key, daemon->identity.public_key, sizeof claims->server_key);
    claims->expires_s = (uint64_t)time(NULL) + (daemon->settings->ticket_life_ms + 999) / 1000;
    return ls_ticket_make(claims, daemon->status.address, &daemon->signer, ticket, error);
}

typedef struct ls_pending_order {
    ls_hosted_room *hosted;
    const ls_order *order;
    ls_ordered *done;
    void *context;
    ls_receipt receipt;
} pending_order;

static bool is_available(const ls_daemon *daemon, const ls_order *order, ls_error *error)
{
    ls_reason why;
    if (daemon->stopped)
        return LS_FAIL(error, "the server is stopping");
    if (daemon->load.overloaded && !daemon->draining)
        return LS_FAIL(error, "the server is too busy for another room; try again, or elsewhere");
    return ls_lobby_has_space(daemon->lobby, order->player_count, &why) ||
           LS_FAIL(error, "%s", ls_reason_text(why));
}

static ls_order_verdict open_room(pending_order *pending, ls_bytes progress)
{
    ls_daemon *daemon = pending->hosted->daemon;
    const ls_order *order = pending->order;
    ls_receipt *receipt = &pending->receipt;
    if (!is_available(daemon, order, &receipt->error))
        return LS_ORDER_UNAVAILABLE;

    ls_player players[LS_MAX_SEATS] = {0};
    ls_room_plan plan = {.players = players, .player_count = order->player_count};
    uint32_t rules = order->has_rules ? order->rules : daemon->builds.at[0]->rules;
    if (!plan_room(daemon, order->world, rules, progress, &plan, &receipt->error))
        return LS_ORDER_INVALID;
    plan.user = pending->hosted;
    memcpy(plan.id, pending->hosted->outcome.room, sizeof plan.id);
    memcpy(plan.save, order->save, sizeof plan.save);
    plan.header.seats = LS_MAX(order->seats ? order->seats : plan.header.seats, plan.player_count);
    plan.header.options = ls_bytes_of_text(order->options);
    if (order->seeded)
        plan.header.seed = order->seed;
    if (order->frames)
        plan.settings.match_frames = order->frames;

    for (uint32_t i = 0; i < order->player_count; i++) {
        ls_claims claims = {.role = LS_TICKET_PLAYER};
        memcpy(claims.player, order->players[i], sizeof claims.player);
        memcpy(claims.room, plan.id, sizeof claims.room);
        if (!ls_daemon_make_ticket(daemon, &claims, &receipt->tickets[i], &receipt->error))
            return LS_ORDER_INVALID;
        memcpy(players[i].name, claims.player, sizeof players[i].name);
        memcpy(players[i].key, claims.client_key, sizeof players[i].key);
        players[i].data = order->player_data[i][0] ? order->player_data[i] : NULL;
    }
    if (!ls_lobby_open(daemon->lobby, &plan, ls_now_us(), &receipt->error))
        return LS_ORDER_INVALID;
    ls_daemon_wake(daemon);
    receipt->room = pending->hosted->outcome.room;
    return LS_ORDER_FILLED;
}

static void answer(pending_order *pending, ls_order_verdict verdict)
{
    ls_receipt *receipt = &pending->receipt;
    receipt->verdict = verdict;
    pending->done(pending->context, receipt);
    for (size_t i = 0; i < LS_COUNT(receipt->tickets); i++)
        ls_buffer_free(&receipt->tickets[i]);
    free(pending);
}

void ls_daemon_answer_order(ls_hosted_room *hosted, ls_order_verdict verdict, const char *why)
{
    pending_order *pending = hosted->order;
    if (!pending)
        return;
    hosted->order = NULL;
    ls_error_set(&pending->receipt.error, "%s", why);
    answer(pending, verdict);
}

static void on_save_loaded(void *context, const ls_row *row)
{
    pending_order *pending = context;
    ls_hosted_room *hosted = pending->hosted;
    if (row->error)
        ls_error_set(&pending->receipt.error, "the save cannot be read: %s", row->error);
    ls_order_verdict verdict = row->error ? LS_ORDER_UNAVAILABLE : open_room(pending, row->value);
    if (verdict == LS_ORDER_FILLED) {
        hosted->order = pending;
        return;
    }
    if (hosted->daemon->fleet.member)
        ls_member_release(hosted->daemon->fleet.member, hosted->outcome.room);
    ls_hosted_room_remove(hosted);
    answer(pending, verdict);
}

void ls_daemon_go_on_ordering(ls_hosted_room *hosted, ls_claim_verdict verdict, const char *why)
{
    pending_order *pending = hosted->claim;
    hosted->claim = NULL;
    if (verdict != LS_CLAIM_GRANTED) {
        ls_error_set(&pending->receipt.error, "%s", why);
        ls_hosted_room_remove(hosted);
        answer(pending, verdict == LS_CLAIM_CONFLICT ? LS_ORDER_CONFLICT : LS_ORDER_UNAVAILABLE);
    } else if (hosted->save[0]) {
        ls_database_get_save(hosted->daemon->database, hosted->save, on_save_loaded, pending);
    } else {
        on_save_loaded(pending, &(ls_row){0});
    }
}

static bool is_free(const ls_daemon *daemon, const ls_order *order, ls_error *error)
{
    if (order->match[0] && ls_daemon_is_playing(daemon, order->match))
        return LS_FAIL(error, "a room for '%s' is open already", order->match);
    for (const ls_hosted_room *other = daemon->hosted_rooms; other && order->save[0];
         other = other->next)
        if (strcmp(other->save, order->save) == 0)
            return LS_FAIL(error, "room %s holds the save '%s'; wait for it to end, or close it",
                           other->outcome.room, order->save);
    return true;
}

void ls_daemon_order(ls_daemon *daemon, const ls_order *order, ls_ordered *done, void *context)
{
    ls_receipt refusal = {.verdict = LS_ORDER_CONFLICT};
    if (!is_free(daemon, order, &refusal.error)) {
        done(context, &refusal);
        return;
    }
    char id[LS_ROOM_ID_BYTES];
    ls_room_id_make(id, order->match, time(NULL));
    pending_order *pending = ls_alloc(1, sizeof *pending);
    *pending = (pending_order){ls_hosted_room_add(daemon, id, order->save), order, done, context};
    pending->hosted->claim = pending;
    if (!daemon->fleet.member)
        ls_daemon_go_on_ordering(pending->hosted, LS_CLAIM_GRANTED, "");
    else if (daemon->stopped ||
             !ls_member_claim(daemon->fleet.member, id, order->save, order->match))
        ls_daemon_go_on_ordering(pending->hosted, LS_CLAIM_UNAVAILABLE,
                                 "the server is busy; try again");
    else
        ls_fleet_update(daemon);
}

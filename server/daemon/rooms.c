/* The three ways for a room to begin: from the queue, by a backend's order, and from a journal. */
#include <sodium.h>
#include <string.h>
#include <time.h>

#include "base/memory.h"
#include "base/text.h"
#include "daemon/state.h"
#include "log/log.h"
#include "store/recovery.h"

/* An id is the second, so that ids sort by age, and then 45 bits that are random, or are the hash
 * of the backend's name for the match, so that a resumed room still answers to that name. */
enum { ID_TIME_DIGITS = 7, ID_MATCH_DIGITS = 9 };

static void write_base32(char *text, uint64_t value, size_t digits)
{
    text[digits] = '\0';
    for (; digits > 0; value >>= 5)
        text[--digits] = "0123456789abcdefghjkmnpqrstvwxyz"[value & 31];
}

static uint64_t random_u64(void)
{
    uint64_t value;
    randombytes_buf(&value, sizeof value);
    return value;
}

static void make_id(char id[LS_ROOM_ID_BYTES], const char *match)
{
    write_base32(id, (uint64_t)time(NULL), ID_TIME_DIGITS);
    write_base32(id + ID_TIME_DIGITS, match[0] ? ls_hash(ls_bytes_of_text(match), 0) : random_u64(),
                 ID_MATCH_DIGITS);
}

bool ls_daemon_is_playing(const ls_daemon *daemon, const char *match)
{
    char named[LS_ROOM_ID_BYTES];
    make_id(named, match);
    for (const ls_hosted_room *hosted = daemon->hosted_rooms; hosted; hosted = hosted->next) {
        const char *id = hosted->outcome.room;
        if (strcmp(id, match) == 0 || strcmp(id + ID_TIME_DIGITS, named + ID_TIME_DIGITS) == 0)
            return true;
    }
    return false;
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

static void plan_room(const ls_daemon *daemon, const char *world, ls_bytes progress,
                      ls_room_plan *plan)
{
    const ls_daemon_parts *parts = &daemon->parts;
    plan->settings = parts->settings->room;
    plan->content = parts->content;
    plan->progress = progress;
    plan->header = ls_daemon_header(parts->settings, parts->content, world, progress);
}

bool ls_daemon_plan_for_queue(void *daemon, const char *world, ls_room_plan *plan, ls_error *error)
{
    (void)error;
    plan_room(daemon, world, (ls_bytes){0}, plan);
    make_id(plan->id, "");
    return true;
}

bool ls_daemon_make_ticket(const ls_daemon *daemon, ls_claims *claims, ls_buffer *ticket,
                           ls_error *error)
{
    const ls_daemon_parts *parts = &daemon->parts;
    memcpy(claims->server_key, parts->identity.public_key, sizeof claims->server_key);
    claims->expires_s = (uint64_t)time(NULL) + (parts->settings->ticket_life_ms + 999) / 1000;
    return ls_ticket_make(claims, parts->address, &parts->signer, ticket, error);
}

typedef struct request {
    ls_hosted_room *hosted;
    const ls_order *order;
    ls_ordered *done;
    void *context;
    ls_receipt receipt;
} request;

static bool is_available(const ls_daemon *daemon, const ls_order *order, ls_error *error)
{
    ls_reason why;
    if (daemon->stopped)
        return LS_FAIL(error, "the server is stopping");
    if (daemon->parts.overloaded && !daemon->draining)
        return LS_FAIL(error, "the server is too busy for another room; try again, or elsewhere");
    return ls_lobby_has_space(daemon->parts.lobby, order->player_count, &why) ||
           LS_FAIL(error, "%s", ls_reason_text(why));
}

static ls_order_verdict open_room(request *pending, ls_bytes progress)
{
    ls_daemon *daemon = pending->hosted->daemon;
    const ls_order *order = pending->order;
    ls_receipt *receipt = &pending->receipt;
    if (!is_available(daemon, order, &receipt->error))
        return LS_ORDER_UNAVAILABLE;

    ls_player players[LS_MAX_SEATS] = {0};
    ls_room_plan plan = {.players = players, .player_count = order->player_count};
    plan_room(daemon, order->world, progress, &plan);
    memcpy(plan.id, pending->hosted->outcome.room, sizeof plan.id);
    memcpy(plan.save, order->save, sizeof plan.save);
    plan.header.seats = LS_MAX(order->seats ? order->seats : plan.header.seats, plan.player_count);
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
    }
    if (!ls_lobby_open(daemon->parts.lobby, &plan, pending->hosted, ls_now_us(), &receipt->error))
        return LS_ORDER_INVALID;
    ls_daemon_wake(daemon);
    receipt->room = pending->hosted->outcome.room;
    return LS_ORDER_FILLED;
}

static void on_save_loaded(void *context, const ls_row *row)
{
    request *pending = context;
    ls_receipt *receipt = &pending->receipt;
    if (row->error)
        ls_error_set(&receipt->error, "the save cannot be read: %s", row->error);
    receipt->verdict = row->error ? LS_ORDER_UNAVAILABLE : open_room(pending, row->value);
    if (receipt->verdict != LS_ORDER_FILLED)
        ls_hosted_room_remove(pending->hosted);
    pending->done(pending->context, receipt);
    for (size_t i = 0; i < LS_COUNT(receipt->tickets); i++)
        ls_buffer_free(&receipt->tickets[i]);
    free(pending);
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
    make_id(id, order->match);
    request *pending = ls_alloc(1, sizeof *pending);
    *pending = (request){ls_hosted_room_add(daemon, id, order->save), order, done, context};
    if (order->save[0])
        ls_database_get_save(daemon->parts.database, order->save, on_save_loaded, pending);
    else
        on_save_loaded(pending, &(ls_row){0});
}

/* Rooms that had the same content share it again. */
static ls_content *content_of(const ls_daemon *daemon, const ls_opening *opening, ls_error *error)
{
    const ls_daemon_parts *parts = &daemon->parts;
    if (ls_digest_equal(&parts->content->digest, &opening->header.content))
        return ls_content_retain(parts->content);
    for (size_t i = 0; i < ls_lobby_room_count(parts->lobby); i++) {
        ls_content *content = ls_match_content(ls_room_match(ls_lobby_room_at(parts->lobby, i)));
        if (ls_digest_equal(&content->digest, &opening->header.content))
            return ls_content_retain(content);
    }
    return ls_content_open(parts->game, opening->content, error);
}

static void file_ended(ls_daemon *daemon, const ls_recording *recording)
{
    ls_outcome outcome = ls_outcome_of(recording);
    ls_archive_add(daemon->archive, &outcome, (ls_buffer){0});
}

static bool take_up(void *context, const ls_recording *recording, ls_error *error)
{
    ls_daemon *daemon = context;
    const ls_opening *opening = &recording->opening;
    if (recording->ended) {
        file_ended(daemon, recording);
        return true;
    }
    if (strcmp(opening->header.game, daemon->parts.game->name) != 0)
        return LS_FAIL(error, "it is a match of %s, and --game is %s", opening->header.game,
                       daemon->parts.game->name);
    ls_content *content = content_of(daemon, opening, error);
    ls_room *room =
        content ? ls_lobby_resume(daemon->parts.lobby, recording, content, NULL, ls_now_us(), error)
                : NULL;
    ls_content_release(content);
    if (!room)
        return false;
    uint32_t frame = ls_room_info_of(room)->frame;
    daemon->parts.rooms_resumed++;
    ls_json_string(ls_log_fields(), "room", opening->room);
    ls_json_integer(ls_log_fields(), "frame", frame);
    ls_log(LS_LOG_INFO, "room_resumed", "room %s resumed at frame %u", opening->room, frame);
    return true;
}

void ls_daemon_resume_rooms(ls_daemon *daemon)
{
    ls_recover(&daemon->parts.folder, take_up, daemon);
}

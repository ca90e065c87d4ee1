/* What the daemon is to the lobby: a disk, tickets, and a life that can end at any moment. */
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "replay/journal.h"
#include "replay/playback.h"
#include "replay/replay.h"
#include "support/test.h"
#include "testbed/internal.h"

static bed_room *room_named(testbed *bed, const char *id)
{
    for (uint32_t i = 0; i < bed->room_count; i++)
        if (strcmp(bed->rooms[i].id, id) == 0)
            return &bed->rooms[i];
    ck_abort_msg("there never was a room %s", id);
    abort();
}

static bool record(void *context, ls_room *live, ls_bytes records)
{
    testbed *bed = context;
    bed_room *room = ls_room_info_of(live)->user;
    if (bed->dying)
        return true;
    if (room->full)
        records.size = ls_random_below(&bed->random, records.size);
    ls_write(&room->journal, records.data, records.size);
    room->uncommitted += records.size;
    return !room->full;
}

static void commit(void *context)
{
    testbed *bed = context;
    bool dies = bed->dies_in_write;
    for (bed_room *room = bed->rooms; room < bed->rooms + bed->room_count; room++) {
        if (room->uncommitted == 0)
            continue;
        bed->dying |= dies;
        if (dies)
            room->journal.size -= 1 + ls_random_below(&bed->random, room->uncommitted);
        room->uncommitted = 0;
        if (!dies && !room->full &&
            (room->synced == 0 || bed->now_us >= room->synced_us + 1000000)) {
            room->synced = room->journal.size;
            room->synced_us = bed->now_us;
        }
    }
}

static void snapshot(void *context, ls_room *live, uint32_t frame, ls_bytes state, bool lasting)
{
    const bed_room *room = ls_room_info_of(live)->user;
    ls_buffer records = {0};
    ls_journal_snapshot(&records, frame, state, lasting);
    if (!room->full)
        record(context, live, ls_buffer_bytes(&records));
    commit(context);
    ls_buffer_free(&records);
}

static void notice(void *context, const ls_notice *notice)
{
    testbed *bed = context;
    const ls_room_info *info = ls_room_info_of(notice->room);
    bed_room *room = info->user;
    if (bed->dying)
        return;
    room->notices[notice->kind]++;
    if (notice->kind == LS_NOTICE_DESYNC) {
        room->desyncs[notice->seat]++;
        ls_print(&room->log, "seat %u frame %u: %s", notice->seat, notice->frame, notice->text);
        ls_differences_print(&room->log, notice->differences);
        ls_print(&room->log, "\n");
    } else if (notice->kind == LS_NOTICE_SUSPECT) {
        ls_print(&room->log, "suspect at frame %u: %s: ", notice->frame, notice->text);
        if (notice->differences)
            ls_differences_print(&room->log, notice->differences);
        ls_print(&room->log, "\n");
    } else if (notice->kind == LS_NOTICE_FAULT || notice->kind == LS_NOTICE_REFUSED) {
        ls_print(&room->log, "%s\n", notice->text);
    } else if (notice->kind == LS_NOTICE_CHECKPOINT) {
        ls_print(&room->log, "%.*s\n", (int)notice->progress.size, notice->progress.data);
    } else if (notice->kind == LS_NOTICE_ENDED) {
        room->final = *info;
        ls_room_report(notice->room, &room->report);
    }
}

static bool plan_room(void *context, const char *world, uint32_t rules, ls_room_plan *plan,
                      ls_error *error)
{
    testbed *bed = context;
    if (strcmp(world, "nowhere") == 0)
        return LS_FAIL(error, "there is no world called nowhere");
    ck_assert_uint_lt(bed->room_count, BED_MAX_ROOMS);
    bed_room *room = &bed->rooms[bed->room_count++];
    snprintf(room->id, sizeof room->id, "room-%u", bed->room_count);

    ls_write(&room->content, bed->opened->bytes.data, bed->opened->bytes.size);

    memcpy(plan->id, room->id, sizeof plan->id);
    ls_text_copy(plan->save, sizeof plan->save, bed->save);
    plan->settings = bed->room_settings;
    plan->content = bed->opened;
    plan->progress = ls_buffer_bytes(&bed->progress);
    plan->header = ls_match_header_for(bed->opened, plan->progress);
    plan->user = room;
    plan->header.rules = rules;
    plan->header.seats = bed->settings.queue.room_size;
    plan->header.seed = ls_random_u64(&bed->random);
    plan->header.tick_hz = bed->tick_hz;
    ls_text_copy(plan->header.world, sizeof plan->header.world, world);
    return true;
}

static bool expects(void *context, const char *id)
{
    testbed *bed = context;
    for (const bed_room *room = bed->rooms; room < bed->rooms + bed->room_count; room++)
        if (strcmp(room->id, id) == 0)
            return room->notices[LS_NOTICE_ENDED] == 0;
    return false;
}

static uint64_t wall_s(void *context)
{
    return BED_WALL_S + ((testbed *)context)->now_us / 1000000;
}

static uint64_t frame_hash(const ls_frame *frame)
{
    uint64_t hash = ls_hash((ls_bytes){(const uint8_t *)frame->inputs, 4 * frame->seats}, 0);
    hash = ls_hash((ls_bytes){(const uint8_t *)frame->filled, frame->seats}, hash);
    for (const ls_event *event = frame->events; event < frame->events + frame->event_count; event++)
        hash = ls_hash(event->data, hash + event->kind * 256 + event->seat);
    return hash | 1;
}

static uint64_t *seen_of(const bed_room *room, size_t *count)
{
    *count = room->seen.size / sizeof(uint64_t);
    return (uint64_t *)(void *)room->seen.data;
}

void bed_witness(testbed *bed, const char *id, uint32_t life, const ls_frame *frame)
{
    bed_room *room = room_named(bed, id);
    if (room->first_lost[life] != 0 && frame->number >= room->first_lost[life])
        return;
    while (room->seen.size / sizeof(uint64_t) <= frame->number)
        ls_write_u64(&room->seen, 0);
    size_t count;
    uint64_t *seen = &seen_of(room, &count)[frame->number], hash = frame_hash(frame);
    if (*seen != 0 && *seen != hash)
        ck_abort_msg("two clients ran different frames of number %u", frame->number);
    *seen = hash;
}

static void read_journal(const bed_room *room, ls_recording *recording)
{
    ls_error error;
    ck_assert_msg(ls_recording_read(recording, ls_buffer_bytes(&room->journal), &error), "%s",
                  error.text);
}

void bed_start_server(testbed *bed)
{
    ls_error error;
    ck_assert_uint_lt(++bed->life, BED_MAX_LIVES);
    bed->settings.game = bed->server_game;
    if (!bed->opened)
        bed->opened = ls_content_open(bed->server_game, ls_buffer_bytes(&bed->content), &error);
    ls_lobby_host host = {
        .transport = bed_server_transport(bed),
        .rooms = {bed_open_runner, record, snapshot, notice, bed, commit},
        .plan = plan_room,
        .expects = expects,
        .wall_s = wall_s,
        .context = bed,
    };
    bed->lobby = ls_lobby_create(&bed->settings, &host);

    for (bed_room *room = bed->rooms; room < bed->rooms + bed->room_count; room++) {
        if (room->notices[LS_NOTICE_ENDED] > 0)
            continue;
        ls_buffer file = {0};
        ls_recording recording;
        ls_write(&file, room->journal.data, room->journal.size);
        ck_assert(ls_recording_read(&recording, ls_buffer_bytes(&file), &error));
        room->journal.size = recording.valid_size;
        room->full = false;
        ck_assert_msg(
            ls_lobby_resume(bed->lobby, &recording, bed->opened, room, bed->now_us, &error), "%s",
            error.text);
        ls_recording_free(&recording);
        ls_buffer_free(&file);
    }
}

/* Only a power cut or a full disk may lose a frame that someone has seen. */
static void count_losses(testbed *bed, bed_room *room, bool may_lose)
{
    ls_recording recording;
    read_journal(room, &recording);
    size_t count;
    seen_of(room, &count);
    if (may_lose) {
        for (uint32_t life = 1; life <= bed->life; life++)
            if (room->first_lost[life] == 0 || room->first_lost[life] > recording.frame_count)
                room->first_lost[life] = recording.frame_count + 1;
        room->seen.size = LS_MIN(count, recording.frame_count + 1) * sizeof(uint64_t);
    } else {
        ck_assert_msg(count <= recording.frame_count + 1, "frame %zu was seen, and lost",
                      count - 1);
    }
    ls_recording_free(&recording);
}

void bed_crash_server(testbed *bed, bool power_cut)
{
    if (!bed->lobby)
        return;
    for (uint32_t i = 0; i < bed->room_count; i++)
        ck_assert_msg(bed->rooms[i].uncommitted == 0, "records were left with no commit");
    ls_lobby_destroy(bed->lobby);
    bed->lobby = NULL;
    bed->dying = bed->dies_in_write = false;
    bed_forget_connections(bed);
    for (bed_room *room = bed->rooms; room < bed->rooms + bed->room_count; room++) {
        if (room->notices[LS_NOTICE_ENDED] > 0)
            continue;
        if (power_cut && room->journal.size > room->synced)
            room->journal.size -=
                1 + ls_random_below(&bed->random, room->journal.size - room->synced);
        count_losses(bed, room, power_cut || room->full);
    }
}

ls_room *bed_live_room(const testbed *bed)
{
    ck_assert_uint_gt(ls_lobby_room_count(bed->lobby), 0);
    return ls_lobby_room_at(bed->lobby, 0);
}

uint32_t bed_frame(const testbed *bed)
{
    return ls_room_info_of(bed_live_room(bed))->frame;
}

uint64_t bed_farewells(const testbed *bed, ls_reason reason)
{
    return ls_lobby_status_of(bed->lobby).totals.farewells[reason];
}

ls_claims bed_claims(const bed_client *client, const char *room)
{
    ls_claims claims = {.expires_s = wall_s(client->bed) + 3600};
    memcpy(claims.server_key, client->bed->settings.identity.public_key, LS_KEY_BYTES);
    ls_text_copy(claims.player, sizeof claims.player, client->config.name);
    ls_text_copy(claims.room, sizeof claims.room, room);
    return claims;
}

void bed_give_ticket(bed_client *client, ls_claims claims, const ls_signer *signer)
{
    ls_buffer text = {0};
    ls_ticket ticket;
    ls_error error;
    ck_assert(ls_ticket_make(&claims, "testbed:1", signer, &text, &error));
    ck_assert(ls_ticket_open(ls_buffer_text(&text), &ticket, &error));
    client->config.credentials.identity = ls_identity_of_secret(ticket.client_secret);
    memcpy(client->config.ticket, ticket.signed_part, ticket.signed_size);
    client->config.ticket_size = ticket.signed_size;
    ls_buffer_free(&text);
}

ls_room *bed_open_room(testbed *bed, uint32_t count)
{
    if (bed->life == 0)
        bed_start_server(bed);
    ls_player players[LS_MAX_SEATS];
    ls_room_plan plan = {.players = players, .player_count = count};
    ls_error error;
    ck_assert(plan_room(bed, "lawn", bed->server_game->rules, &plan, &error));
    for (uint32_t i = 0; i < count; i++) {
        bed_client *client = &bed->clients[i];
        bed_give_ticket(client, bed_claims(client, plan.id), &bed->signer);
        memcpy(players[i].name, client->config.name, sizeof players[i].name);
        memcpy(players[i].key, client->config.credentials.identity.public_key, LS_KEY_BYTES);
        players[i].data = client->data;
    }
    plan.header.options = ls_bytes_of_text(bed->options ? bed->options : "");
    ls_room *room = ls_lobby_open(bed->lobby, &plan, bed->now_us, &error);
    ck_assert_msg(room, "%s", error.text);
    return room;
}

void bed_write_replay(const bed_room *room, ls_buffer *replay)
{
    ls_recording journal;
    read_journal(room, &journal);
    journal.opening.content = ls_buffer_bytes(&room->content);
    ls_replay_write(&journal, ls_buffer_sink(replay));
    ls_recording_free(&journal);
}

void bed_check_replay(const bed_room *room)
{
    ck_assert_uint_eq(room->notices[LS_NOTICE_ENDED], 1);
    ls_buffer file = {0};
    ls_recording replay;
    ls_error error;
    bed_write_replay(room, &file);
    ck_assert(ls_recording_read(&replay, ls_buffer_bytes(&file), &error));
    ck_assert(replay.ended && !replay.damaged);
    ck_assert_uint_eq(replay.frame_count, room->final.frame);

    size_t count;
    const uint64_t *seen = seen_of(room, &count);
    ls_cursor cursor;
    ls_frame frame;
    ls_cursor_open(&cursor, &replay, 0);
    while (ls_cursor_next(&cursor, &frame))
        if (frame.number < count && seen[frame.number] && seen[frame.number] != frame_hash(&frame))
            ck_abort_msg("frame %u of the replay is not the one that was seen", frame.number);

    ls_limits limits = replay.opening.header.limits;
    ls_game game = toy_game_with(limits.input_words, limits.command_bytes, 0);
    ls_content *content = ls_content_open(&game, replay.opening.content, &error);
    ls_playback playback;
    ls_verification verdict;
    ck_assert_msg(ls_playback_open(&playback, &replay, content, &error), "%s", error.text);
    ck_assert_msg(ls_playback_verify(&playback, false, &verdict, &error), "%s", error.text);
    ck_assert_uint_eq(verdict.checksum, room->final.checksum);
    ls_playback_close(&playback);
    ls_content_release(content);
    ls_recording_free(&replay);
    ls_buffer_free(&file);
}

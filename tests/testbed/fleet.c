/* What the daemon is to a member: server/daemon/fleet.c and its neighbours, on the bed. */
#include "testbed/fleet.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/text.h"
#include "replay/compaction.h"
#include "replay/journal.h"
#include "store/shipping.h"
#include "support/test.h"
#include "testbed/internal.h"

enum { PATIENCE_US = 3000000, RETRY_US = 1000000, LINGER_US = 1000000 };

/* It runs at the database when `run_us` comes, even if its member is frozen by then. */
typedef struct bed_call {
    void (*run)(struct bed_call *call, ls_sql *sql);
    void (*answer)(struct bed_call *call);
    bed_member *member;
    bed_holding *holding;
    ls_sync *sync;
    ls_load_purpose purpose;
    ls_lease lease;
    ls_buffer bytes;

    uint64_t run_us, answer_us;
    bool has_run, failed, fenced;
    struct bed_call *next;
} bed_call;

static uint32_t below(const bed_member *member, uint32_t bound)
{
    return ls_random_below(&member->fleet->bed->random, bound);
}

static size_t number_of(const bed_holding *holding)
{
    return holding - holding->member->holdings;
}

static bed_holding *holding_of(bed_member *member, const char *room)
{
    return &member->holdings[strtol(room + strlen("room-"), NULL, 10) - 1];
}

static void copy(ls_buffer *to, ls_bytes from)
{
    ls_buffer_clear(to);
    ls_write(to, from.data, from.size);
}

static bed_call *call_database(bed_member *member, bed_call wanted)
{
    bed_call **last = &member->calls;
    while (*last)
        last = &(*last)->next;
    *last = ls_alloc(1, sizeof wanted);
    **last = wanted;
    (*last)->member = member;
    (*last)->run_us = member->fleet->bed->now_us + below(member, member->fleet->delay_us);
    return *last;
}

static void fail_call(bed_call *call)
{
    call->failed = true;
    call->answer_us = call->member->fleet->bed->now_us + below(call->member, 2) * PATIENCE_US;
}

static void run_call(bed_call *call)
{
    bed_fleet *fleet = call->member->fleet;
    uint64_t now_us = fleet->bed->now_us;
    ls_error error;
    call->has_run = true;
    call->answer_us = now_us + below(call->member, fleet->delay_us);
    bool reaches = now_us >= fleet->away_until_us && now_us >= call->member->cut_off_until_us;
    if (reaches || (now_us >= fleet->away_until_us && call->member->loses_only_answers)) {
        fleet->clock_ms = BED_WALL_S * INT64_C(1000) + now_us / 1000;
        call->run(call, fleet->sql);
        ck_assert_msg(ls_sql_finish(fleet->sql, &error), "%s", error.text);
    }
    fleet->fenced += call->fenced;
    if (!reaches)
        fail_call(call);
}

/* Gives when it has more to do. */
static uint64_t run_calls(bed_member *member, bool answers)
{
    uint64_t now_us = member->fleet->bed->now_us, due_us = UINT64_MAX;
    for (bed_call **link = &member->calls, *call; (call = *link);) {
        if (!call->has_run && call->run_us <= now_us)
            run_call(call);
        if (answers && call->has_run && call->answer_us <= now_us) {
            *link = call->next;
            call->answer(call);
            ls_buffer_free(&call->bytes);
            free(call);
            continue;
        }
        if (answers || !call->has_run)
            due_us = LS_MIN(due_us, call->has_run ? call->answer_us : call->run_us);
        link = &call->next;
    }
    return due_us;
}

static bool read_disk(void *context, const char *name, uint64_t from, ls_buffer *bytes)
{
    bed_member *member = context;
    bool is_journal = strncmp(name, "journals/", 9) == 0;
    const ls_buffer *file =
        is_journal ? &holding_of(member, name + 9)->journal : &member->fleet->bed->content;
    if (from < file->size)
        ls_write(bytes, file->data + from, file->size - from);
    return file->size > 0;
}

static void run_sync(bed_call *call, ls_sql *sql)
{
    ls_sync_run(sql, call->sync, &(ls_member_disk){read_disk, call->member});
}

static void answer_sync(bed_call *call)
{
    ls_member_synced(call->member->core, call->failed ? "no answer" : NULL,
                     call->member->fleet->bed->now_us);
}

static void start_sync(void *member, ls_sync *sync)
{
    call_database(member, (bed_call){run_sync, answer_sync, .sync = sync});
}

static void forget(bed_holding *holding, bool keeps_disk)
{
    ls_buffer_free(&holding->fetched);
    ls_buffer_free(&holding->progress);
    ls_buffer_free(&holding->end);
    if (!keeps_disk)
        ls_buffer_free(&holding->journal);
    *holding = (bed_holding){holding->member, holding->room, holding->journal};
}

static void release(bed_holding *holding)
{
    forget(holding, false);
    ls_member_release(holding->member->core, holding->room->id);
}

static void expect_newest_lease(const bed_call *call)
{
    ck_assert_msg(call->lease.number >= call->member->fleet->newest_lease[number_of(call->holding)],
                  "a holder that was replaced has stored something");
}

static void run_save(bed_call *call, ls_sql *sql)
{
    call->fenced = !ls_fenced_put_save(sql, &call->lease, call->holding->room->final.save,
                                       ls_buffer_bytes(&call->bytes));
    if (!call->fenced)
        expect_newest_lease(call);
}

/* The journal stands for both the result and the replay. */
static void run_result(bed_call *call, ls_sql *sql)
{
    bed_holding *holding = call->holding;
    ls_bytes journal = ls_buffer_bytes(&holding->journal);
    ls_hex document = ls_hex64(ls_hash(journal, 0));
    call->fenced = !ls_fenced_put_result(
        sql, &(ls_new_result){call->lease, ls_bytes_of_text(document.text), journal});
    bed_room *room = holding->room;
    if (call->fenced || ls_bytes_equal(journal, ls_buffer_bytes(&room->journal)))
        return;
    ck_assert_msg(room->journal.size == 0, "%s has two results", room->id);
    expect_newest_lease(call);
    copy(&room->journal, journal);
}

static void answer_write(bed_call *call)
{
    bed_holding *holding = call->holding;
    holding->busy = false;
    holding->unsaved |= call->failed && call->run == run_save;
    if (call->failed)
        holding->retry_us = call->member->fleet->bed->now_us + RETRY_US;
    else if (call->run == run_result)
        release(holding);
}

/* A match's end is recorded only once its last save is stored. */
static void store(bed_holding *holding)
{
    bed_member *member = holding->member;
    if (holding->dropped && !holding->busy)
        release(holding);
    if (holding->busy || !(holding->unsaved || holding->ended) ||
        member->fleet->bed->now_us < holding->retry_us)
        return;
    ls_lease lease = ls_member_lease(member->core, holding->room->id);
    bed_call *call =
        call_database(member, (bed_call){holding->unsaved ? run_save : run_result, answer_write,
                                         .holding = holding, .lease = lease});
    copy(&call->bytes, ls_buffer_bytes(&holding->progress));
    if (!holding->unsaved) {
        ls_write(&holding->journal, holding->end.data, holding->end.size);
        ls_buffer_free(&holding->end);
    }
    holding->busy = true;
    holding->unsaved = false;
}

static void run_load(bed_call *call, ls_sql *sql)
{
    ls_journal_fetch(sql, call->holding->room->id, &call->holding->fetched);
}

static int64_t frames_of(const ls_buffer *journal)
{
    ls_recording recording;
    if (!ls_recording_read(&recording, ls_buffer_bytes(journal), &(ls_error){0}))
        return -1;
    int64_t frames = recording.frame_count;
    ls_recording_free(&recording);
    return frames;
}

static ls_load_status lay_out(bed_holding *holding, ls_load_purpose purpose,
                              ls_recording *recording)
{
    ls_buffer *bytes = &holding->fetched;
    ls_error error;
    if (purpose >= LS_LOAD_TO_GO_ON && frames_of(&holding->journal) >= frames_of(bytes))
        copy(bytes, ls_buffer_bytes(&holding->journal));
    if (bytes->size == 0)
        return LS_LOADED_NOTHING;
    ck_assert_msg(ls_recording_read(recording, ls_buffer_bytes(bytes), &error), "%s", error.text);
    if (purpose == LS_LOAD_TO_PREPARE)
        return recording->ended ? LS_LOADED_ENDED : LS_LOADED;
    copy(&holding->journal, (ls_bytes){bytes->data, recording->valid_size});
    if (purpose == LS_LOAD_TO_ABANDON && !recording->ended)
        ck_assert(ls_room_end_unplayed(recording, &holding->journal, &error));
    holding->ended = recording->ended || purpose == LS_LOAD_TO_ABANDON;
    return holding->ended ? LS_LOADED_ENDED : LS_LOADED;
}

static void answer_load(bed_call *call)
{
    testbed *bed = call->member->fleet->bed;
    ls_recording recording = {0};
    ls_loaded loaded = {LS_LOAD_POSTPONED, &recording, bed->opened, call->holding};
    if (!call->failed)
        loaded.status = lay_out(call->holding, call->purpose, &recording);
    ls_member_loaded(call->member->core, call->holding->room->id, &loaded, bed->now_us);
    ls_recording_free(&recording);
}

static void load(void *member, const char *room, ls_load_purpose purpose)
{
    call_database(member, (bed_call){run_load, answer_load, .holding = holding_of(member, room),
                                     .purpose = purpose});
}

static bool is_stored(void *member, const ls_room *room)
{
    (void)member;
    const bed_holding *holding = ls_room_info_of(room)->user;
    return !holding->unsaved && !holding->busy;
}

static void drop(void *member, const char *room)
{
    holding_of(member, room)->dropped = true;
}

static void open_room(void *context, const char *id, ls_claim_verdict verdict, const char *why)
{
    bed_member *member = context;
    testbed *bed = member->fleet->bed;
    bed_holding *holding = holding_of(member, id);
    ck_assert_msg(verdict == LS_CLAIM_GRANTED, "%s", why);
    ls_player players[LS_MAX_SEATS] = {0};
    ls_room_plan plan = {.settings = bed->room_settings,
                         .content = bed->opened,
                         .header = ls_match_header_for(bed->opened, (ls_bytes){0}),
                         .players = players,
                         .player_count = bed->settings.queue.room_size,
                         .user = holding};
    memcpy(plan.id, holding->room->id, sizeof plan.id);
    memcpy(plan.save, holding->room->final.save, sizeof plan.save);
    plan.header.seats = plan.player_count;
    plan.header.tick_hz = bed->tick_hz;
    for (uint32_t i = 0; i < plan.player_count; i++) {
        bed_client *client = bed_add_client(bed);
        client->first_machine = member - member->fleet->members;
        bed_give_ticket(client, bed_claims(client, plan.id), &bed->signer);
        memcpy(players[i].name, client->config.name, sizeof players[i].name);
        memcpy(players[i].key, client->config.credentials.identity.public_key, LS_KEY_BYTES);
    }
    ls_error error;
    ck_assert_msg(ls_lobby_open(member->lobby, &plan, bed->now_us, &error), "%s", error.text);
}

static void tell(void *member, const ls_news *news)
{
    ((bed_member *)member)->news[news->kind]++;
}

static void describe(void *context, ls_member_info *self)
{
    const bed_member *member = context;
    *self = (ls_member_info){.builds = {ls_build_of(member->fleet->bed->opened)}, 1, true};
    self->builds[0].code.bytes[0] = member->build;
    memcpy(self->id, member->id, sizeof self->id);
    ls_text_copy(self->place.address, sizeof self->place.address,
                 ls_address_text(bed_machine_address(member - member->fleet->members)).text);
}

static ls_runner *open_runner(void *member, ls_room *room, bool alone)
{
    return bed_open_runner(((bed_member *)member)->fleet->bed, room, alone);
}

static bool record(void *member, ls_room *room, ls_bytes records)
{
    (void)member;
    bed_holding *holding = ls_room_info_of(room)->user;
    bool is_end = ls_room_info_of(room)->phase == LS_ROOM_ENDED;
    ls_write(is_end ? &holding->end : &holding->journal, records.data, records.size);
    return true;
}

static void snapshot(void *member, ls_room *room, uint32_t frame, ls_bytes state, bool lasting)
{
    ls_buffer *journal = &((bed_holding *)ls_room_info_of(room)->user)->journal, compacted = {0};
    ls_journal_snapshot(journal, frame, state, lasting);
    if (below(member, 3) != 0)
        return;
    ls_recording recording;
    ck_assert(ls_recording_read(&recording, ls_buffer_bytes(journal), &(ls_error){0}));
    ck_assert(ls_journal_compact(&recording, ls_buffer_bytes(journal), ls_buffer_sink(&compacted)));
    ls_recording_free(&recording);
    ls_buffer_free(journal);
    *journal = compacted;
}

static void hear(void *context, const ls_notice *notice)
{
    bed_member *member = context;
    bed_holding *holding = ls_room_info_of(notice->room)->user;
    int64_t *newest = &member->fleet->newest_lease[number_of(holding)];
    holding->room->notices[notice->kind]++;
    holding->ended |= notice->kind == LS_NOTICE_ENDED;
    if (notice->kind == LS_NOTICE_OPENED) {
        *newest = LS_MAX(*newest, ls_member_lease(member->core, holding->room->id).number);
    } else if (notice->kind == LS_NOTICE_CHECKPOINT) {
        copy(&holding->progress, notice->progress);
        holding->unsaved = true;
    }
    ls_member_hear(member->core, notice);
}

static bool locate(void *member, const char *room, const uint8_t *player_key)
{
    return ls_member_locate(((bed_member *)member)->core, room, player_key);
}

static uint64_t wall_s(void *member)
{
    return BED_WALL_S + ((bed_member *)member)->fleet->bed->now_us / 1000000;
}

void bed_member_start(bed_member *member)
{
    testbed *bed = member->fleet->bed;
    if (!member->id[0])
        snprintf(member->id, sizeof member->id, "member-%u", ++member->fleet->ids);
    member->machine->up = true;
    member->link = ls_link_listen_on(bed_open_machine_socket(bed, member->machine),
                                     bed_reliable(bed, BED_CONNECTIONS), BED_CONNECTIONS,
                                     &bed->settings.identity);
    ls_lobby_settings settings = bed->settings;
    settings.max_players = member->max_players;
    member->lobby =
        ls_lobby_create(&settings, &(ls_lobby_host){ls_link_transport(member->link),
                                                    {open_runner, record, snapshot, hear, member},
                                                    .wall_s = wall_s,
                                                    .context = member,
                                                    .locate = locate});
    member->core =
        ls_member_create(member->lobby, &(ls_member_host){describe, start_sync, load, is_stored,
                                                          drop, open_room, tell, member});
    for (bed_holding *holding = member->holdings; holding < member->holdings + BED_MAX_ROOMS;
         holding++)
        if (holding->journal.size > 0)
            ls_member_found(member->core, holding->room->id);
}

void bed_member_kill(bed_member *member, bool keeps_disk)
{
    if (member->core) {
        member->machine->up = false; /* first, since the dead say no goodbyes */
        ls_member_destroy(member->core);
        ls_lobby_destroy(member->lobby);
        ls_link_close(member->link);
    }
    member->core = NULL;
    member->draining = false;
    member->frozen_until_us = 0;
    for (bed_call *call; (call = member->calls); free(call)) {
        member->calls = call->next;
        ls_buffer_free(&call->bytes);
    }
    for (size_t i = 0; i < BED_MAX_ROOMS; i++)
        forget(&member->holdings[i], keeps_disk);
    if (!keeps_disk)
        member->id[0] = '\0';
}

void bed_member_drain(bed_member *member)
{
    member->draining = true;
    member->busy_us = member->fleet->bed->now_us;
    ls_lobby_drain(member->lobby);
    ls_member_drain(member->core);
}

static uint64_t run_member(bed_member *member)
{
    testbed *bed = member->fleet->bed;
    uint64_t now_us = bed->now_us;
    if (now_us < member->frozen_until_us)
        return LS_MIN(run_calls(member, false), member->frozen_until_us);
    ls_transport_events events = ls_lobby_events(member->lobby);
    ls_link_receive(member->link, now_us, &events);
    run_calls(member, true);
    if (now_us >= member->updated_us + LS_MEMBER_UPDATE_MS * 1000) {
        member->updated_us = now_us;
        ls_member_update(member->core, now_us);
    }
    if (ls_lobby_due_us(member->lobby) <= now_us)
        ls_lobby_tick(member->lobby, now_us);
    ls_lobby_poll(member->lobby);
    for (uint32_t i = 0; i < bed->room_count; i++)
        store(&member->holdings[i]);
    ls_link_flush(member->link, now_us);

    if (member->draining && ls_member_status_of(member->core).busy)
        member->busy_us = now_us;
    if (member->draining && now_us >= member->busy_us + LINGER_US) {
        bed_member_kill(member, false);
        return UINT64_MAX;
    }
    uint64_t due_us =
        LS_MIN(run_calls(member, false), member->updated_us + LS_MEMBER_UPDATE_MS * 1000);
    return LS_MIN(due_us, LS_MIN(ls_lobby_due_us(member->lobby), ls_link_due_us(member->link)));
}

static uint64_t run_members(testbed *bed)
{
    uint64_t due_us = UINT64_MAX;
    bed_run_workers(bed);
    for (bed_member *member = bed->fleet->members;
         member < bed->fleet->members + bed->fleet->member_count; member++) {
        uint64_t own_us = member->core ? run_member(member) : UINT64_MAX;
        due_us = LS_MIN(due_us, own_us);
    }
    uint64_t answer_us = bed_run_workers(bed);
    return LS_MIN(due_us, answer_us);
}

/* A sync that takes one fails, and so does its test. */
static void guard_live_leases(ls_sql *sql)
{
    char trigger[512];
    snprintf(trigger, sizeof trigger,
             "CREATE TRIGGER guard BEFORE UPDATE OF holder ON rooms WHEN new.holder <> old.heir AND"
             " now_ms() < (SELECT renewed_ms FROM members WHERE id = old.holder) + %d"
             " BEGIN SELECT raise(ABORT, 'a room was taken while its lease was good'); END",
             LS_LEASE_MS);
    LS_SQL(sql, trigger);
    ck_assert(ls_sql_finish(sql, &(ls_error){0}));
}

bed_fleet *bed_fleet_create(testbed *bed, uint32_t member_count)
{
    ls_error error;
    bed_fleet *fleet = ls_alloc(1, sizeof *fleet);
    *fleet = (bed_fleet){bed, .member_count = member_count, .delay_us = 2000};
    fleet->sql = ls_sql_open_sqlite(LS_SQL_IN_MEMORY, &error);
    ck_assert_msg(fleet->sql, "%s", error.text);
    ls_sql_set_clock(fleet->sql, &fleet->clock_ms);
    guard_live_leases(fleet->sql);
    bed->fleet = fleet;
    bed->run_fleet = run_members;
    bed->life = 1;
    bed->settings.game = bed->server_game;
    bed->opened = ls_content_open(bed->server_game, ls_buffer_bytes(&bed->content), &error);
    for (uint32_t i = 0; i < member_count; i++) {
        bed_member *member = &fleet->members[i];
        *member = (bed_member){fleet, &bed->machines[i], .max_players = BED_MAX_CLIENTS};
        for (size_t room = 0; room < BED_MAX_ROOMS; room++)
            member->holdings[room] = (bed_holding){member, &bed->rooms[room]};
        bed_member_start(member);
    }
    return fleet;
}

void bed_fleet_destroy(bed_fleet *fleet)
{
    for (uint32_t i = 0; i < fleet->member_count; i++)
        bed_member_kill(&fleet->members[i], false);
    ls_sql_close(fleet->sql);
    bed_destroy(fleet->bed);
    free(fleet);
}

bed_room *bed_fleet_order(bed_member *member, const char *save)
{
    testbed *bed = member->fleet->bed;
    bed_room *room = &bed->rooms[bed->room_count++];
    snprintf(room->id, sizeof room->id, "room-%u", bed->room_count);
    ls_text_copy(room->final.save, sizeof room->final.save, save);
    copy(&room->content, ls_buffer_bytes(&bed->content));
    uint32_t first_client = bed->client_count;
    ck_assert(ls_member_claim(member->core, room->id, save, ""));
    while (room->notices[LS_NOTICE_OPENED] == 0)
        bed_run(bed, 1);
    for (uint32_t i = first_client; i < bed->client_count; i++)
        bed_restart_client(&bed->clients[i]);
    return room;
}

bed_member *bed_fleet_holder(bed_fleet *fleet, const bed_room *room)
{
    bed_member *holder = NULL;
    for (bed_member *member = fleet->members; member < fleet->members + fleet->member_count;
         member++)
        if (LS_SQL(fleet->sql, "SELECT 1 FROM rooms WHERE room = $1 AND holder = $2",
                   ls_sql_text(room->id), ls_sql_text(member->id))
                .count > 0)
            holder = member;
    ck_assert(ls_sql_finish(fleet->sql, &(ls_error){0}));
    return holder;
}

ls_room *bed_fleet_room(bed_fleet *fleet, const bed_room *room)
{
    const bed_member *holder = bed_fleet_holder(fleet, room);
    return holder && holder->core ? ls_lobby_find(holder->lobby, room->id) : NULL;
}

int64_t bed_fleet_count(bed_fleet *fleet, const char *statement)
{
    ls_rows rows = LS_SQL(fleet->sql, statement);
    ck_assert_uint_gt(rows.count, 0);
    int64_t count = rows.values->integer;
    ck_assert(ls_sql_finish(fleet->sql, &(ls_error){0}));
    return count;
}

static void check_result(bed_fleet *fleet, bed_room *room)
{
    ls_buffer stored = {0};
    ls_recording recording;
    ls_error error;
    ls_shared_file_get(fleet->sql, ls_shared_replay_name(room->id).text, ls_buffer_sink(&stored));
    ck_assert(ls_sql_finish(fleet->sql, &error));
    ck_assert(ls_bytes_equal(ls_buffer_bytes(&stored), ls_buffer_bytes(&room->journal)));
    ck_assert_msg(ls_recording_read(&recording, ls_buffer_bytes(&stored), &error), "%s",
                  error.text);
    room->final.frame = recording.frame_count;
    room->final.checksum = recording.last_checksum;
    copy(&room->report, recording.ending);
    room->notices[LS_NOTICE_ENDED] = 1; /* of those that stand */
    /* One that was ended without its game has no checksum of its last frame. */
    if (!strstr(ls_buffer_text(&room->report), "\"settled\":false"))
        bed_check_replay(room);
    ls_recording_free(&recording);
    ls_buffer_free(&stored);
}

void bed_fleet_finish(bed_fleet *fleet)
{
    testbed *bed = fleet->bed;
    for (int second = 0; bed_fleet_count(fleet, "SELECT count(*) FROM rooms") > 0; second++) {
        ck_assert_msg(second < 200, "a match never ended");
        bed_run(bed, 1000);
    }
    bed_run(bed, 2000);
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT count(*) FROM results"), bed->room_count);
    ck_assert_int_eq(bed_fleet_count(fleet, "SELECT count(*) FROM journals"), 0);
    for (bed_room *room = bed->rooms; room < bed->rooms + bed->room_count; room++)
        check_result(fleet, room);
}

#include "store/leases.h"

#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "store/shipping.h"

enum {
    /* A member that has not synced for this long may have been missing the database, and so may
     * the others. It then takes no room for a whole lease. */
    GAP_MS = 2500,
    ORPHANS_AT_A_TIME = 16,
    /* An orphan is left this much longer for a member that has its build. */
    FOREIGN_ORPHAN_MS = 30000,
    FORGET_MEMBER_MS = 60000,
};

/* A sync that is under way. */
typedef struct syncing {
    ls_sql *sql;
    ls_sync *sync;
    const ls_member_disk *disk;
    ls_sql_value self;
    int64_t now_ms;
    bool may_take;
    uint32_t free_seats;
    ls_rows held; /* room, lease, and the end of its journal */
} syncing;

static void write_build(ls_buffer *out, const ls_build *build)
{
    ls_write_string(out, build->game);
    ls_write_varint(out, build->oldest_rules);
    ls_write_varint(out, build->rules);
    ls_write_varint(out, build->journal_format);
    ls_write(out, build->code.bytes, sizeof build->code.bytes);
}

static ls_build read_build(ls_reader *in)
{
    ls_build build = {0};
    ls_read_string(in, build.game, sizeof build.game);
    build.oldest_rules = ls_read_upto(in, UINT32_MAX);
    build.rules = ls_read_upto(in, UINT32_MAX);
    build.journal_format = ls_read_upto(in, UINT32_MAX);
    ls_read(in, build.code.bytes, sizeof build.code.bytes);
    return build;
}

bool ls_member_has_build(const ls_member_info *member, const ls_build *needed)
{
    const ls_build *chosen = NULL;
    for (const ls_build *at = member->builds; at < member->builds + member->build_count; at++)
        if (at->rules == needed->rules ||
            (!chosen && at->oldest_rules <= needed->rules && needed->rules <= at->rules))
            chosen = at;
    return chosen && strcmp(chosen->game, needed->game) == 0 &&
           chosen->journal_format >= needed->journal_format &&
           ls_digest_equal(&chosen->code, &needed->code);
}

#define COPY_TEXT(to, value) ls_text_copy(to, sizeof(to), ls_sql_text_of(value))

ls_member_info *ls_fleet_members(ls_sql *sql, size_t *count)
{
    ls_rows rows = LS_SQL(sql, "SELECT id, address, websocket, version, builds, accepting, players,"
                               " free_seats, now_ms() - renewed_ms FROM members ORDER BY id");
    ls_member_info *members = ls_alloc(rows.count, sizeof *members);
    for (*count = 0; *count < rows.count; ++*count) {
        const ls_sql_value *row = ls_rows_at(rows, *count);
        ls_member_info *member = &members[*count];
        COPY_TEXT(member->id, row[0]);
        COPY_TEXT(member->place.address, row[1]);
        COPY_TEXT(member->place.websocket, row[2]);
        COPY_TEXT(member->version, row[3]);
        for (ls_reader in = ls_reader_of(row[4].bytes);
             !in.failed && in.left > 0 && member->build_count < LS_MAX_MEMBER_BUILDS;)
            member->builds[member->build_count++] = read_build(&in);
        member->accepting = row[5].integer;
        member->players = (uint32_t)row[6].integer;
        member->free_seats = (uint32_t)row[7].integer;
        member->silent_ms = LS_MAX(row[8].integer, 0);
    }
    return members;
}

static void renew(syncing *s)
{
    const ls_member_info *self = &s->sync->self;
    ls_buffer builds = {0};
    for (size_t i = 0; i < self->build_count; i++)
        write_build(&builds, &self->builds[i]);
    ls_rows times = LS_SQL(
        s->sql,
        "INSERT INTO members VALUES ($1, $2, $3, $4, $5, $6, $7, $8, now_ms(), now_ms())"
        " ON CONFLICT (id) DO UPDATE SET address = $2, websocket = $3, version = $4, builds = $5,"
        " accepting = $6, players = $7, free_seats = $8, renewed_ms = now_ms(), steady_since_ms ="
        " CASE WHEN now_ms() - members.renewed_ms > $9 THEN now_ms() ELSE members.steady_since_ms "
        "END"
        " RETURNING renewed_ms, steady_since_ms",
        s->self, ls_sql_text(self->place.address), ls_sql_text(self->place.websocket),
        ls_sql_text(self->version), ls_sql_blob(ls_buffer_bytes(&builds)),
        ls_sql_integer(self->accepting), ls_sql_integer(self->players),
        ls_sql_integer(self->free_seats), ls_sql_integer(s->sync->was_cut_off ? -1 : GAP_MS));
    ls_buffer_free(&builds);
    if (times.count == 0)
        return;
    s->now_ms = times.values[0].integer;
    s->may_take = self->accepting && s->now_ms - times.values[1].integer >= LS_LEASE_MS;
}

#define ROOM_COLUMNS "room, holder, heir, lease, heir_is_ready, build, length(seat_keys), grace_ms"
enum { ROOM_COLUMN_COUNT = 8 };

static ls_room_row read_room(const ls_sql_value *row)
{
    ls_reader build = ls_reader_of(row[5].bytes);
    ls_room_row room = {.lease = row[3].integer,
                        .heir_is_ready = row[4].integer,
                        .build = read_build(&build),
                        .seats = (uint32_t)row[6].integer / LS_KEY_BYTES,
                        .grace_ms = (uint32_t)row[7].integer};
    COPY_TEXT(room.room, row[0]);
    COPY_TEXT(room.holder, row[1]);
    COPY_TEXT(room.heir, row[2]);
    return room;
}

const ls_room_row *ls_sync_room(const ls_sync *sync, const char *room)
{
    for (size_t i = 0; i < sync->room_count; i++)
        if (strcmp(sync->rooms[i].room, room) == 0)
            return &sync->rooms[i];
    return NULL;
}

static void add_room(ls_sync *sync, ls_room_row row)
{
    if (ls_sync_room(sync, row.room))
        return;
    sync->rooms = ls_grow(sync->rooms, &sync->room_capacity, sync->room_count + 1, sizeof row);
    sync->rooms[sync->room_count++] = row;
}

static void add_rooms(ls_sync *sync, ls_rows rows)
{
    for (size_t i = 0; i < rows.count; i++)
        add_room(sync, read_room(ls_rows_at(rows, i)));
}

static void explain_conflict(syncing *s, ls_wish *wish)
{
    ls_rows rival = LS_SQL(s->sql,
                           "SELECT room, coalesce(order_key, '') FROM rooms"
                           " WHERE save = $1 OR order_key = $2",
                           ls_sql_text(wish->facts.save), ls_sql_text(wish->order_key));
    if (rival.count > 0 && wish->order_key[0] &&
        strcmp(ls_sql_text_of(rival.values[1]), wish->order_key) == 0)
        ls_error_set(&wish->conflict, "a room for '%s' is open already", wish->order_key);
    else if (rival.count > 0)
        ls_error_set(&wish->conflict,
                     "room %s holds the save '%s'; wait for it to end, or close it",
                     ls_sql_text_of(rival.values[0]), wish->facts.save);
}

/* The insert waits for anyone who is ending that room, so only after it is a result sure to show.
 */
static void register_room(syncing *s, ls_wish *wish)
{
    ls_sql_value room = ls_sql_text(wish->room);
    if (LS_SQL(s->sql,
               "INSERT INTO rooms (room, holder, lease, order_key, save, build, content, grace_ms,"
               " seat_keys) VALUES ($1, $2, 1, nullif($3, ''), nullif($4, ''), $5, '', 0, $5)"
               " ON CONFLICT DO NOTHING",
               room, s->self, ls_sql_text(wish->order_key), ls_sql_text(wish->facts.save),
               ls_sql_blob((ls_bytes){0}))
            .count == 0)
        explain_conflict(s, wish);
    else
        LS_SQL(
            s->sql,
            "DELETE FROM rooms WHERE room = $1 AND EXISTS (SELECT 1 FROM results WHERE room = $1)",
            room);
}

static void share_content(syncing *s, const char *name)
{
    ls_buffer content = {0};
    if (name[0] && !ls_shared_file_keep(s->sql, name) &&
        s->disk->read(s->disk->context, name, 0, &content))
        ls_shared_file_put(s->sql, name, ls_buffer_bytes(&content));
    ls_buffer_free(&content);
}

/* Only a room from a lone daemon's folder comes by its save here, and only if that is free. */
static void store_facts(syncing *s, const ls_wish *wish)
{
    const ls_room_facts *facts = &wish->facts;
    ls_buffer build = {0};
    write_build(&build, &facts->build);
    share_content(s, facts->content.text);
    LS_SQL(
        s->sql,
        "UPDATE rooms SET build = $2, content = $3, grace_ms = $4, seat_keys = $5, save ="
        " CASE WHEN EXISTS (SELECT 1 FROM rooms WHERE save = $6) THEN save ELSE nullif($6, '') END"
        " WHERE room = $1",
        ls_sql_text(wish->room), ls_sql_blob(ls_buffer_bytes(&build)),
        ls_sql_text(facts->content.text), ls_sql_integer(facts->grace_ms),
        ls_sql_blob(ls_buffer_bytes(&facts->seat_keys)), ls_sql_text(facts->save));
    ls_buffer_free(&build);
}

static const ls_sql_value *find_held(const syncing *s, const ls_wish *wish)
{
    for (size_t i = 0; i < s->held.count; i++) {
        const ls_sql_value *row = ls_rows_at(s->held, i);
        if (row[1].integer == wish->lease && strcmp(ls_sql_text_of(row[0]), wish->room) == 0)
            return row;
    }
    return NULL;
}

static void act_as_holder(syncing *s, const ls_wish *wish, ls_shipped_end end)
{
    ls_sql_value room = ls_sql_text(wish->room), heir = ls_sql_text(wish->heir);
    if (wish->kind == LS_WISH_RELEASE) {
        LS_SQL(s->sql, "DELETE FROM journals WHERE room = $1", room);
        LS_SQL(s->sql, "DELETE FROM rooms WHERE room = $1", room);
        return;
    }
    if (wish->has_facts)
        store_facts(s, wish);
    if (wish->names_heir)
        LS_SQL(s->sql, "UPDATE rooms SET heir = $2, heir_is_ready = 0 WHERE room = $1", room, heir);
    int64_t shipped = wish->ships ? ls_journal_ship(s->sql, s->disk, wish->room, end) : -1;
    s->sync->shipped_bytes += (uint64_t)LS_MAX(shipped, 0);
    if (wish->kind == LS_WISH_HAND_OVER && shipped >= 0)
        LS_SQL(s->sql,
               "UPDATE rooms SET holder = heir, lease = lease + 1, heir = '', heir_is_ready = 0"
               " WHERE room = $1 AND heir = $2 AND heir_is_ready = 1"
               " AND EXISTS (SELECT 1 FROM members WHERE id = $2 AND renewed_ms > now_ms() - $3)",
               room, heir, ls_sql_integer(LS_LEASE_MS));
}

/* A holder whose own row is locked is syncing, and so is not waited for. */
static bool take(syncing *s, ls_room_row *row)
{
    bool taken =
        LS_SQL(s->sql,
               "SELECT 1 FROM members WHERE id = $1 AND renewed_ms <= $2 FOR SHARE SKIP LOCKED",
               ls_sql_text(row->holder), ls_sql_integer(s->now_ms - LS_LEASE_MS))
                .count > 0 &&
        LS_SQL(s->sql,
               "UPDATE rooms SET holder = $1, lease = lease + 1, heir = '', heir_is_ready = 0"
               " WHERE room = $2 AND lease = $3",
               s->self, ls_sql_text(row->room), ls_sql_integer(row->lease))
                .count > 0;
    if (!taken)
        return false;
    COPY_TEXT(row->holder, s->self);
    row->lease++;
    row->heir[0] = '\0';
    row->heir_is_ready = false;
    return true;
}

static bool share_a_key(ls_bytes some, ls_bytes others)
{
    for (size_t i = 0; i + LS_KEY_BYTES <= some.size; i += LS_KEY_BYTES)
        for (size_t j = 0; j + LS_KEY_BYTES <= others.size; j += LS_KEY_BYTES)
            if (memcmp(some.data + i, others.data + j, LS_KEY_BYTES) == 0)
                return true;
    return false;
}

static void take_for_askers(syncing *s, const ls_wish *wish)
{
    ls_rows found = LS_SQL(s->sql, "SELECT " ROOM_COLUMNS ", seat_keys FROM rooms WHERE room = $1",
                           ls_sql_text(wish->room));
    if (found.count == 0)
        return;
    ls_room_row row = read_room(found.values);
    if (row.seats <= s->free_seats && ls_member_has_build(&s->sync->self, &row.build) &&
        share_a_key(found.values[ROOM_COLUMN_COUNT].bytes, ls_buffer_bytes(&wish->askers)) &&
        take(s, &row))
        s->free_seats -= row.seats;
}

static void grant(syncing *s, ls_wish *wish)
{
    ls_sql_value room = ls_sql_text(wish->room);
    const ls_sql_value *held = find_held(s, wish);
    if (wish->kind == LS_WISH_REGISTER)
        register_room(s, wish);
    else if (wish->kind == LS_WISH_READY)
        LS_SQL(s->sql, "UPDATE rooms SET heir_is_ready = 1 WHERE room = $1 AND heir = $2", room,
               s->self);
    else if (wish->kind == LS_WISH_DECLINE)
        LS_SQL(s->sql,
               "UPDATE rooms SET heir = '', heir_is_ready = 0 WHERE room = $1 AND heir = $2", room,
               s->self);
    else if (wish->kind != LS_WISH_LOOK && held)
        act_as_holder(s, wish, (ls_shipped_end){held[2].integer, held[3].integer});
    if (wish->askers.size > 0 && s->may_take)
        take_for_askers(s, wish);
}

static void sweep(syncing *s)
{
    ls_rows orphans = LS_SQL(s->sql,
                             "SELECT " ROOM_COLUMNS ", $1 - renewed_ms - grace_ms FROM members"
                             " JOIN rooms ON holder = id WHERE renewed_ms <= $1"
                             " AND renewed_ms + grace_ms <= $1 ORDER BY room",
                             ls_sql_integer(s->now_ms - LS_LEASE_MS));
    for (size_t i = 0, taken = 0; i < orphans.count && taken < ORPHANS_AT_A_TIME; i++) {
        ls_room_row row = read_room(ls_rows_at(orphans, i));
        bool overdue = ls_rows_at(orphans, i)[ROOM_COLUMN_COUNT].integer >= FOREIGN_ORPHAN_MS;
        row.is_orphan =
            (overdue || ls_member_has_build(&s->sync->self, &row.build)) && take(s, &row);
        taken += row.is_orphan;
        if (row.is_orphan)
            add_room(s->sync, row);
    }
    LS_SQL(s->sql,
           "DELETE FROM members WHERE renewed_ms < $1"
           " AND NOT EXISTS (SELECT 1 FROM rooms WHERE holder = id)",
           ls_sql_integer(s->now_ms - FORGET_MEMBER_MS));
}

static void read_answer(syncing *s)
{
    ls_sync *sync = s->sync;
    add_rooms(sync,
              LS_SQL(s->sql, "SELECT " ROOM_COLUMNS " FROM rooms WHERE holder = $1 OR heir = $1",
                     s->self));
    if (sync->leaves && sync->room_count == 0)
        LS_SQL(s->sql, "DELETE FROM members WHERE id = $1", s->self);
    for (const ls_wish *wish = sync->wishes; wish < sync->wishes + sync->wish_count; wish++)
        if (!ls_sync_room(sync, wish->room))
            add_rooms(sync, LS_SQL(s->sql, "SELECT " ROOM_COLUMNS " FROM rooms WHERE room = $1",
                                   ls_sql_text(wish->room)));
    free(sync->members);
    sync->members = ls_fleet_members(s->sql, &sync->member_count);
}

void ls_sync_run(ls_sql *sql, ls_sync *sync, const ls_member_disk *disk)
{
    syncing s = {sql, sync, disk, ls_sql_text(sync->self.id), .free_seats = sync->self.free_seats};
    ls_sql_begin(sql);
    renew(&s);
    if (sync->wish_count > 0)
        s.held = LS_SQL(
            sql,
            "SELECT room, lease,"
            " (SELECT size FROM journals j WHERE j.room = r.room ORDER BY size DESC LIMIT 1),"
            " (SELECT mark FROM journals j WHERE j.room = r.room ORDER BY size DESC LIMIT 1)"
            " FROM rooms r WHERE holder = $1",
            s.self);
    for (size_t i = 0; i < sync->wish_count; i++)
        grant(&s, &sync->wishes[i]);
    if (sync->sweeps && s.may_take)
        sweep(&s);
    read_answer(&s);
}

void ls_sync_free(ls_sync *sync)
{
    for (size_t i = 0; i < sync->wish_count; i++) {
        ls_buffer_free(&sync->wishes[i].facts.seat_keys);
        ls_buffer_free(&sync->wishes[i].askers);
    }
    free(sync->wishes);
    free(sync->members);
    free(sync->rooms);
    *sync = (ls_sync){0};
}

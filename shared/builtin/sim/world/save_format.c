#include "builtin/sim/world/save_format.h"

#include <inttypes.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "builtin/sim/world/save.h"

enum { HASH_BYTES = 8 };

typedef struct field {
    enum { END, NUMBER, WORD, FLAG, BLOB } type;
    size_t offset; /* in ls_entry */
    int32_t most;  /* of a NUMBER */
} field;

#define AT(member) offsetof(ls_entry, member)

/* Each kind's fields in the order stored, for both reading and writing. */
static const field fields_of[][8] = {
    [LS_SAVED_ENTITY] = {{NUMBER, AT(guid), INT32_MAX},
                         {FLAG, AT(gone)},
                         {NUMBER, AT(returns_in), LS_MAX_FRAMES},
                         {BLOB, AT(name)},
                         {NUMBER, AT(wounds), LS_MAX_HEALTH},
                         {BLOB, AT(memory)},
                         {BLOB, AT(variables)}},
    [LS_SAVED_GROUP] = {{BLOB, AT(world)},
                        {BLOB, AT(name)},
                        {FLAG, AT(active)},
                        {FLAG, AT(finished)},
                        {BLOB, AT(variables)}},
    [LS_SAVED_PLAYER] = {{BLOB, AT(name)},
                         {NUMBER, AT(level), LS_MAX_LEVEL},
                         {BLOB, AT(bag)},
                         {BLOB, AT(quests)},
                         {BLOB, AT(used)}},
    [LS_SAVED_MESSAGE] = {{NUMBER, AT(guid), INT32_MAX},
                          {BLOB, AT(action)},
                          {BLOB, AT(name)},
                          {WORD, AT(value)}},
    [LS_SAVED_ENVIRONMENT] = {{BLOB, AT(world)},
                              {NUMBER, AT(minute), LS_DAY_MINUTES - 1},
                              {BLOB, AT(name)},
                              {NUMBER, AT(frames), LS_MAX_FRAMES}},
    [LS_SAVED_CAREER] = {{BLOB, AT(player)},
                         {NUMBER, AT(experience), LS_MAX_EXPERIENCE},
                         {BLOB, AT(quests)}},
    [LS_SAVED_PLACE] = {{BLOB, AT(player)},
                        {BLOB, AT(world)},
                        {WORD, AT(at.x)},
                        {WORD, AT(at.y)},
                        {NUMBER, AT(facing), LS_FULL_TURN},
                        {FLAG, AT(had_way_back)}},
    [LS_SAVED_REGROWTH] = {{BLOB, AT(player)},
                           {NUMBER, AT(guid), INT32_MAX},
                           {NUMBER, AT(frames), LS_MAX_FRAMES}},
    [LS_SAVED_CREDIT] = {{BLOB, AT(player)},
                         {BLOB, AT(world)},
                         {BLOB, AT(name)},
                         {NUMBER, AT(account), LS_ACCOUNT_USE},
                         {NUMBER, AT(id), INT32_MAX},
                         {NUMBER, AT(value), INT32_MAX}},
};

static bool read_fields(ls_reader in, ls_entry *entry)
{
    for (const field *next = fields_of[entry->kind]; next->type != END; next++) {
        void *value = (char *)entry + next->offset;
        if (next->type == NUMBER)
            *(uint32_t *)value = ls_read_upto(&in, (uint32_t)next->most);
        else if (next->type == WORD)
            *(uint32_t *)value = ls_read_u32(&in);
        else if (next->type == FLAG)
            *(bool *)value = ls_read_upto(&in, 1);
        else
            *(ls_bytes *)value = ls_read_blob(&in);
    }
    return ls_reader_done(&in);
}

static void write_fields(ls_buffer *out, const ls_entry *entry)
{
    for (const field *next = fields_of[entry->kind]; next->type != END; next++) {
        const void *value = (const char *)entry + next->offset;
        if (next->type == NUMBER)
            ls_write_varint(out, *(const uint32_t *)value);
        else if (next->type == WORD)
            ls_write_u32(out, *(const uint32_t *)value);
        else if (next->type == FLAG)
            ls_write_varint(out, *(const bool *)value);
        else
            ls_write_blob(out, *(const ls_bytes *)value);
    }
}

bool ls_entry_read(ls_reader *in, ls_entry *entry)
{
    if (in->failed || in->left == 0)
        return false;
    ls_reader start = *in;
    *entry = (ls_entry){.kind = ls_read_upto(in, UINT32_MAX)};
    ls_reader body = ls_reader_of(ls_read_blob(in));
    entry->whole = (ls_bytes){start.at, start.left - in->left};
    bool known = entry->kind >= LS_SAVED_ENTITY && entry->kind < LS_COUNT(fields_of);
    if (known && !read_fields(body, entry))
        ls_reader_fail(in);
    return !in->failed;
}

void ls_entry_write(ls_buffer *save, const ls_entry *entry)
{
    ls_buffer body = {0};
    write_fields(&body, entry);
    ls_write_varint(save, entry->kind);
    ls_write_blob(save, ls_buffer_bytes(&body));
    ls_buffer_free(&body);
}

void ls_entries_begin(ls_buffer *save, uint32_t version)
{
    ls_write(save, LS_SAVE_MAGIC, strlen(LS_SAVE_MAGIC));
    ls_write_u32(save, version);
}

void ls_entries_end(ls_buffer *save)
{
    ls_write_u64(save, ls_hash(ls_buffer_bytes(save), 0));
}

ls_reader ls_entries_of(ls_bytes save)
{
    ls_reader in = ls_reader_of(save);
    ls_read_bytes(&in, strlen(LS_SAVE_MAGIC) + sizeof(uint32_t));
    return ls_reader_of(ls_read_bytes(&in, in.left - HASH_BYTES));
}

bool ls_entries_check(ls_bytes save, ls_error *error)
{
    if (save.size == 0)
        return true;
    ls_reader in = ls_reader_of(save);
    if (!ls_bytes_spell(ls_read_bytes(&in, strlen(LS_SAVE_MAGIC)), LS_SAVE_MAGIC))
        return LS_FAIL(error, "the save is not one of this game's; name another");
    uint32_t version = ls_read_u32(&in);
    if (version > LS_SAVE_VERSION)
        return LS_FAIL(error,
                       "the save has version %" PRIu32
                       ", and this release reads up to version %d; use a newer release",
                       version, LS_SAVE_VERSION);
    ls_reader entries = ls_reader_of(ls_read_bytes(&in, in.left - HASH_BYTES));
    for (ls_entry entry; ls_entry_read(&entries, &entry);)
        continue;
    uint64_t hash = ls_read_u64(&in);
    if (in.failed || entries.failed ||
        hash != ls_hash((ls_bytes){save.data, save.size - HASH_BYTES}, 0))
        return LS_FAIL(error, "the save is damaged; restore it from a backup, or name another");
    return true;
}

bool ls_find_player(ls_bytes save, ls_bytes name, ls_entry *entry)
{
    for (ls_reader in = ls_entries_of(save); ls_entry_read(&in, entry);)
        if (entry->kind == LS_SAVED_PLAYER && ls_bytes_equal(entry->name, name))
            return true;
    return false;
}

int32_t ls_save_most_completed(ls_bytes save)
{
    int32_t most = 0;
    ls_reader in = ls_entries_of(save);
    for (ls_entry entry; ls_entry_read(&in, &entry);) {
        int32_t count = 0;
        for (ls_reader list = ls_reader_of(entry.quests);
             entry.kind == LS_SAVED_CAREER && ls_next_number(&list);)
            count++;
        most = LS_MAX(most, count);
    }
    return most;
}

bool ls_entry_is_of_this_world(const ls_sim *sim, const ls_entry *entry)
{
    return ls_bytes_spell(entry->world, ls_text(sim->pack, sim->world->name));
}

int32_t ls_saved_group(const ls_sim *sim, const ls_entry *entry)
{
    if (!ls_entry_is_of_this_world(sim, entry))
        return 0;
    LS_EACH_IN(sim->pack, group, sim->world->groups, group) {
        if (ls_bytes_spell(entry->name, ls_text(sim->pack, group->name)))
            return (int32_t)(group - sim->pack->group);
    }
    return 0;
}

void ls_named_value_write(ls_buffer *list, const char *name, int32_t value)
{
    ls_write_string(list, name);
    ls_write_u32(list, (uint32_t)value);
}

int32_t ls_named_value(ls_bytes list, const char *name, int32_t otherwise)
{
    for (ls_reader in = ls_reader_of(list); in.left > 0 && !in.failed;) {
        bool found = ls_bytes_spell(ls_read_blob(&in), name);
        int32_t value = (int32_t)ls_read_u32(&in);
        if (found)
            return value;
    }
    return otherwise;
}

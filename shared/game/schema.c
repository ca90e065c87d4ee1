#include "game/schema.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"

typedef struct row {
    const ls_table *table; /* NULL past the last row */
    uint32_t slot;
    const uint8_t *values;
} row;

/* Goes through a snapshot row by row. Where the bytes stop following the schema, `in` fails. */
typedef struct walk {
    ls_reader in;
    const ls_table *table, *end;
    bool entered;
    uint32_t rows_left;
    uint64_t next_slot;
} walk;

static walk walk_of(const ls_game *game, ls_bytes snapshot)
{
    const ls_table *end = game->table_count > 0 ? game->tables + game->table_count : game->tables;
    return (walk){ls_reader_of(snapshot), game->tables, end};
}

static uint32_t length_of(const ls_field *field)
{
    return LS_MAX(field->length, 1);
}

static size_t row_size(const ls_table *table)
{
    size_t size = 0;
    for (uint32_t i = 0; i < table->field_count; i++)
        size += (size_t)4 * length_of(&table->fields[i]);
    return size;
}

static row next_row(walk *w)
{
    for (; w->table != w->end; w->table++, w->entered = false) {
        bool sparse = w->table->rows == LS_TABLE_SPARSE;
        /* A snapshot of older rules may lack the last tables, if those are sparse. */
        if (!w->entered && sparse && w->in.left == 0)
            continue;
        if (!w->entered) {
            w->entered = true;
            w->rows_left = sparse ? ls_read_u32(&w->in) : w->table->rows;
            w->next_slot = 0;
        }
        if (w->rows_left == 0)
            continue;
        uint32_t slot = sparse ? ls_read_u32(&w->in) : (uint32_t)w->next_slot;
        ls_bytes values = ls_read_bytes(&w->in, row_size(w->table));
        if (slot < w->next_slot)
            ls_reader_fail(&w->in);
        if (w->in.failed)
            break;
        w->rows_left--;
        w->next_slot = (uint64_t)slot + 1;
        return (row){w->table, slot, values.data};
    }
    return (row){0};
}

static bool follows_schema(const ls_game *game, ls_bytes snapshot)
{
    walk w = walk_of(game, snapshot);
    while (next_row(&w).table)
        continue;
    return ls_reader_done(&w.in);
}

static ls_decimal value_text(const ls_field *field, const uint8_t *at)
{
    uint32_t value = ls_load_u32(at);
    if (field->type == LS_FIELD_FIXED)
        return ls_decimal_of_fixed((int32_t)value);
    ls_decimal decimal;
    if (field->type == LS_FIELD_INT)
        snprintf(decimal.text, sizeof decimal.text, "%" PRId32, (int32_t)value);
    else
        snprintf(decimal.text, sizeof decimal.text, "%" PRIu32, value);
    return decimal;
}

/* With no field, the name of the row. */
static void print_name(ls_buffer *out, row r, const ls_field *field, uint32_t index)
{
    ls_print(out, "%s", r.table->name);
    if (r.table->rows != 1)
        ls_print(out, "[%" PRIu32 "]", r.slot);
    if (field)
        ls_print(out, ".%s", field->name);
    if (field && field->length > 1)
        ls_print(out, "[%" PRIu32 "]", index);
}

/* Counts a difference, and says whether the list has room for it. */
static bool count(ls_differences *differences)
{
    return ++differences->total <= LS_MAX_DIFFERENCES;
}

/* Lists a counted difference, and gives a buffer over its name. */
static ls_buffer add(ls_differences *differences, const char *server, const char *client)
{
    ls_difference *difference = &differences->at[differences->count++];
    ls_text_copy(difference->server, sizeof difference->server, server);
    ls_text_copy(difference->client, sizeof difference->client, client);
    return ls_buffer_over(difference->name, sizeof difference->name);
}

static void compare_rows(row server, row client, ls_differences *differences)
{
    size_t at = 0;
    for (uint32_t f = 0; f < server.table->field_count; f++) {
        const ls_field *field = &server.table->fields[f];
        for (uint32_t i = 0; i < length_of(field); i++, at += 4) {
            if (memcmp(server.values + at, client.values + at, 4) == 0 || !count(differences))
                continue;
            ls_buffer name = add(differences, value_text(field, server.values + at).text,
                                 value_text(field, client.values + at).text);
            print_name(&name, server, field, i);
        }
    }
}

static bool precedes(row a, row b)
{
    return a.table && (!b.table || a.table < b.table || (a.table == b.table && a.slot < b.slot));
}

/* Stops where either snapshot leaves the schema, and gives false then. */
static bool compare_tables(walk server, walk client, ls_differences *differences)
{
    row ours = next_row(&server), theirs = next_row(&client);
    while ((ours.table || theirs.table) && !server.in.failed && !client.in.failed) {
        bool only_ours = precedes(ours, theirs), only_theirs = precedes(theirs, ours);
        if (!only_ours && !only_theirs) {
            compare_rows(ours, theirs, differences);
        } else if (count(differences)) {
            ls_buffer name = add(differences, only_ours ? "present" : "absent",
                                 only_ours ? "absent" : "present");
            print_name(&name, only_ours ? ours : theirs, NULL, 0);
        }
        if (!only_theirs)
            ours = next_row(&server);
        if (!only_ours)
            theirs = next_row(&client);
    }
    return ls_reader_done(&server.in) && ls_reader_done(&client.in);
}

static ls_buffer add_numbers(ls_differences *differences, size_t server, size_t client)
{
    ls_decimal ours, theirs;
    snprintf(ours.text, sizeof ours.text, "%" PRIu32, (uint32_t)server);
    snprintf(theirs.text, sizeof theirs.text, "%" PRIu32, (uint32_t)client);
    return add(differences, ours.text, theirs.text);
}

static void compare_bytes(ls_bytes server, ls_bytes client, ls_differences *differences)
{
    for (size_t at = 0; at < LS_MIN(server.size, client.size); at++) {
        if (server.data[at] == client.data[at] || !count(differences))
            continue;
        ls_buffer name = add_numbers(differences, server.data[at], client.data[at]);
        ls_print(&name, "byte[%" PRIu32 "]", (uint32_t)at);
    }
}

void ls_snapshot_compare(const ls_game *game, ls_bytes server, ls_bytes client,
                         ls_differences *differences)
{
    *differences = (ls_differences){0};
    if (compare_tables(walk_of(game, server), walk_of(game, client), differences) &&
        (differences->total > 0 || server.size == client.size))
        return;
    bool named_a_field = differences->count > 0;
    if (server.size != client.size && count(differences)) {
        ls_buffer name = add_numbers(differences, server.size, client.size);
        ls_print(&name, "size");
    }
    if (!named_a_field)
        compare_bytes(server, client, differences);
}

void ls_differences_print(ls_buffer *out, const ls_differences *differences)
{
    for (uint32_t i = 0; i < differences->count; i++) {
        const ls_difference *difference = &differences->at[i];
        ls_print(out, "%s%s server %s client %s", i > 0 ? "; " : "", difference->name,
                 difference->server, difference->client);
    }
    if (differences->total > differences->count)
        ls_print(out, "; and %" PRIu32 " more", differences->total - differences->count);
}

static void json_side(ls_buffer *out, const char *key, const char *text)
{
    if (text[0] == '-' || (text[0] >= '0' && text[0] <= '9'))
        ls_json_raw(out, key, ls_bytes_of_text(text));
    else
        ls_json_string(out, key, text);
}

void ls_differences_json(ls_buffer *out, const char *key, const ls_differences *differences)
{
    ls_json_array(out, key);
    for (uint32_t i = 0; i < differences->count; i++) {
        ls_json_object(out, NULL);
        ls_json_string(out, "name", differences->at[i].name);
        json_side(out, "server", differences->at[i].server);
        json_side(out, "client", differences->at[i].client);
        ls_json_end_object(out);
    }
    ls_json_end_array(out);
}

static void print_row(ls_buffer *out, row r)
{
    for (uint32_t f = 0; f < r.table->field_count; f++) {
        const ls_field *field = &r.table->fields[f];
        for (uint32_t i = 0; i < length_of(field); i++, r.values += 4) {
            print_name(out, r, field, i);
            ls_print(out, " %s\n", value_text(field, r.values).text);
        }
    }
}

void ls_snapshot_print(ls_buffer *out, const ls_game *game, ls_bytes snapshot)
{
    if (!follows_schema(game, snapshot)) {
        ls_print(out, "bytes ");
        ls_print_hex(out, snapshot);
        ls_print(out, "\n");
        return;
    }
    walk w = walk_of(game, snapshot);
    for (row r = next_row(&w); r.table; r = next_row(&w))
        print_row(out, r);
}

static void json_row(ls_buffer *out, const char *key, row r)
{
    ls_json_object(out, key);
    if (r.table->rows == LS_TABLE_SPARSE)
        ls_json_integer(out, "slot", r.slot);
    for (uint32_t f = 0; f < r.table->field_count; f++) {
        const ls_field *field = &r.table->fields[f];
        bool array = field->length > 1;
        if (array)
            ls_json_array(out, field->name);
        for (uint32_t i = 0; i < length_of(field); i++, r.values += 4)
            ls_json_raw(out, array ? NULL : field->name,
                        ls_bytes_of_text(value_text(field, r.values).text));
        if (array)
            ls_json_end_array(out);
    }
    ls_json_end_object(out);
}

static void json_tables(ls_buffer *out, const ls_game *game, ls_bytes snapshot)
{
    walk w = walk_of(game, snapshot);
    row r = next_row(&w);
    for (const ls_table *table = game->tables; table != w.end; table++) {
        bool array = table->rows != 1;
        if (array)
            ls_json_array(out, table->name);
        for (; r.table == table; r = next_row(&w))
            json_row(out, array ? NULL : table->name, r);
        if (array)
            ls_json_end_array(out);
    }
}

void ls_snapshot_json(ls_buffer *out, const char *key, const ls_game *game, ls_bytes snapshot)
{
    ls_json_object(out, key);
    if (follows_schema(game, snapshot))
        json_tables(out, game, snapshot);
    else
        ls_json_hex(out, "bytes", snapshot);
    ls_json_end_object(out);
}

/* What every command shares: its arguments, its answer, and the bytes of its ls_admin_command. */
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "builtin/sim/commands.h"

void ls_query_line(ls_console_query *query, const char *format, ...)
{
    ls_buffer line = {0};
    va_list args;
    va_start(args, format);
    ls_vprint(&line, format, args);
    va_end(args);
    ls_print_plain(&query->text, ls_buffer_bytes(&line), false);
    ls_print(&query->text, "\n");
    ls_buffer_free(&line);
}

bool ls_query_fail(ls_console_query *query, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    ls_buffer_clear(&query->text);
    ls_vprint(&query->text, format, args);
    va_end(args);
    return false;
}

bool ls_query_integer(ls_console_query *query, uint32_t index, int32_t min, int32_t max,
                      int32_t *value)
{
    int64_t number = 0;
    bool read = ls_parse_integer(query->argv[index], min, max, &number);
    *value = (int32_t)number;
    return read || ls_query_fail(query, "'%s' is not a whole number from %d to %d",
                                 query->argv[index], (int)min, (int)max);
}

/* Reads a decimal as Q16.16, in 64 bits. What is too large to matter is cut down. */
static bool parse_decimal(const char *text, int64_t *value)
{
    bool negative = *text == '-', any = false;
    int64_t whole = 0, fraction = 0, scale = 1;
    for (text += negative || *text == '+'; *text >= '0' && *text <= '9'; text++, any = true)
        whole = LS_MIN(whole * 10 + (*text - '0'), INT32_MAX);
    if (*text == '.')
        for (text++; *text >= '0' && *text <= '9'; text++, any = true)
            if (scale < 1000000000) {
                fraction = fraction * 10 + (*text - '0');
                scale *= 10;
            }
    *value = (whole * LS_ONE + (fraction * LS_ONE + scale / 2) / scale) * (negative ? -1 : 1);
    return any && !*text;
}

bool ls_query_fixed(ls_console_query *query, uint32_t index, int32_t min, int32_t max,
                    ls_fixed *value)
{
    int64_t number;
    bool read = parse_decimal(query->argv[index], &number) && number >= (int64_t)min * LS_ONE &&
                number <= (int64_t)max * LS_ONE;
    *value = read ? (ls_fixed)number : 0;
    return read || ls_query_fail(query, "'%s' is not a number from %d to %d", query->argv[index],
                                 (int)min, (int)max);
}

bool ls_query_range(ls_console_query *query, uint32_t index, ls_fixed *metres)
{
    int64_t number;
    bool read = parse_decimal(query->argv[index], &number) && number >= 0;
    *metres = (ls_fixed)LS_CLAMP(number, 0, 3 * LS_EXTENT);
    return read ||
           ls_query_fail(query, "'%s' is not a distance; use 0 or more metres", query->argv[index]);
}

const ls_entity *ls_query_entity(ls_console_query *query, uint32_t index)
{
    int32_t guid;
    if (!ls_query_integer(query, index, 1, INT32_MAX, &guid))
        return NULL;
    const ls_entity *entity = ls_entity_by_guid(query->sim, guid);
    if (!entity)
        ls_query_fail(query,
                      "there is no entity %d here now: it has gone, is unloaded, or never was",
                      (int)guid);
    return entity;
}

int32_t ls_query_named(ls_console_query *query, ls_pack_table table, ls_span rows,
                       const char *lacks, const char *way_out)
{
    ls_nearest nearest = {.wanted = query->argv[0]};
    int32_t alike = 0;
    for (int32_t row = rows.first; row < rows.first + rows.count; row++) {
        const char *name = ls_row_name(query->sim->pack, table, row);
        if (strcmp(name, nearest.wanted) == 0)
            return row;
        if (!alike && ls_text_same(name, nearest.wanted))
            alike = row;
        ls_nearest_offer(&nearest, name);
    }
    if (alike)
        return alike;
    ls_query_fail(query, "%s %s '%s'", lacks, ls_pack_layouts[table].name, nearest.wanted);
    if (nearest.best)
        ls_print(&query->text, "; did you mean '%s'?", nearest.best);
    else
        ls_print(&query->text, "%s", way_out);
    return 0;
}

bool ls_query_needs_rules(ls_console_query *query, uint32_t rules)
{
    return query->sim->rules >= rules ||
           ls_query_fail(query,
                         "this match plays by rules version %u, which has no such command; add "
                         "\"rules\": %u to the content's settings.json",
                         (unsigned)query->sim->rules, (unsigned)rules);
}

const ls_entity *ls_query_player(ls_console_query *query)
{
    const ls_entity *player = ls_seated(query->sim, query->seat);
    if (!player)
        ls_query_fail(query, "no player is in seat %d; choose another with `use`",
                      (int)query->seat);
    return player;
}

static void send_command(const ls_admin_command *command, ls_sink event)
{
    uint8_t bytes[LS_MAX_EVENT_BYTES];
    ls_buffer out = ls_buffer_over(bytes, sizeof bytes);
    ls_write_varint(&out, (uint32_t)command->name);
    ls_write_varint(&out, (uint32_t)command->seat);
    for (size_t i = 0; i < LS_COUNT(command->values); i++)
        ls_write_varint(&out, (uint32_t)command->values[i]);
    event.write(event.context, out.data, out.size);
}

bool ls_admin_command_read(const ls_sim *sim, ls_bytes bytes, ls_admin_command *command)
{
    ls_reader in = ls_reader_of(bytes);
    command->name = (ls_name)ls_read_upto(&in, LS_KNOWN_NAMES - 1);
    command->seat = (int32_t)ls_read_upto(&in, (uint32_t)sim->seats - 1);
    for (size_t i = 0; i < LS_COUNT(command->values); i++)
        command->values[i] = (int32_t)ls_read_upto(&in, UINT32_MAX);
    return ls_reader_done(&in);
}

bool ls_query_run(const ls_sim *sim, const ls_game_call *call,
                  bool (*command)(ls_console_query *query))
{
    ls_console_query query = {sim, call->seat < (uint32_t)sim->seats ? (int32_t)call->seat : 0,
                              call->argc, call->argv};
    ls_json_object(&query.json, NULL);
    bool done = command(&query);
    ls_json_end_object(&query.json);
    if (done && query.command.name && sim->status->outcome)
        done = ls_query_fail(&query, "the match is over");
    if (query.text.size)
        call->text.write(call->text.context, query.text.data, query.text.size);
    if (done)
        call->json.write(call->json.context, query.json.data, query.json.size);
    query.command.seat = query.seat;
    if (done && query.command.name)
        send_command(&query.command, call->event);
    ls_buffer_free(&query.text);
    ls_buffer_free(&query.json);
    return done;
}

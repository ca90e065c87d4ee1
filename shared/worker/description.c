#include "worker/description.h"

#include "base/memory.h"
#include "worker/protocol.h"

enum { MAX_TABLES = 1 << 16, MAX_FIELDS = 1 << 20, MAX_COMMANDS = 1 << 12 };

static uint32_t optional_hooks_of(const ls_game *game)
{
    const bool has[LS_HOOK_COUNT] = {
        [LS_HOOK_PERSIST] = game->persist, [LS_HOOK_CUE] = game->cue,
        [LS_HOOK_MAP] = game->map,         [LS_HOOK_VIEW] = game->view,
        [LS_HOOK_PREDICT] = game->predict, [LS_HOOK_BOT_COMMAND] = game->bot_command,
    };
    uint32_t hooks = 0;
    for (uint32_t hook = 0; hook < LS_HOOK_COUNT; hook++)
        hooks |= (uint32_t)has[hook] << hook;
    return hooks;
}

static void write_limits(ls_buffer *out, const ls_game *game)
{
    ls_limits limits = ls_game_limits(game);
    ls_limits_write(out, limits);
    for (uint32_t i = 0; i < limits.input_words; i++) {
        ls_input_bits bits = ls_game_input_bits(game, i);
        ls_write_varint(out, bits.legal);
        ls_write_varint(out, bits.press);
    }
}

static void write_table(ls_buffer *out, const ls_table *table)
{
    ls_write_terminated(out, table->name);
    ls_write_varint(out, table->rows);
    ls_write_varint(out, table->field_count);
    for (uint32_t i = 0; i < table->field_count; i++) {
        ls_write_terminated(out, table->fields[i].name);
        ls_write_varint(out, table->fields[i].type);
        ls_write_varint(out, table->fields[i].length);
    }
}

static void write_command(ls_buffer *out, const ls_game_command *command)
{
    ls_write_terminated(out, command->name);
    ls_write_terminated(out, command->alias);
    ls_write_terminated(out, command->usage);
    ls_write_terminated(out, command->help);
}

void ls_description_write(ls_buffer *out, const ls_game *game)
{
    size_t start = ls_message_begin(out);
    ls_print(out, LS_WORKER_MAGIC);
    ls_write_varint(out, LS_WORKER_PROTOCOL);
    ls_write_terminated(out, game->name);
    ls_write_varint(out, game->rules);
    ls_write_varint(out, game->oldest_rules);
    ls_write_varint(out, game->tick_hz);
    write_limits(out, game);
    ls_write_varint(out, game->uses_globals);
    ls_write_varint(out, optional_hooks_of(game));
    ls_write_varint(out, game->table_count);
    for (uint32_t i = 0; i < game->table_count; i++)
        write_table(out, &game->tables[i]);
    ls_write_varint(out, game->command_count);
    for (uint32_t i = 0; i < game->command_count; i++)
        write_command(out, &game->commands[i]);
    ls_message_end(out, start);
}

/* Every item takes a byte at least, so no count can ask for much more memory than came. */
static uint32_t read_count(ls_reader *in, uint32_t max)
{
    return ls_read_upto(in, (uint32_t)LS_MIN(in->left, max));
}

static void read_limits(ls_reader *in, ls_description *description)
{
    ls_game *game = &description->game;
    ls_limits limits = ls_limits_read(in);
    game->input_words = limits.input_words;
    game->max_command_bytes = limits.command_bytes;
    game->command_bytes_per_second = limits.command_bytes_per_second;
    game->input_bits = description->input_bits =
        ls_alloc(LS_MAX_INPUT_WORDS, sizeof(ls_input_bits));
    for (uint32_t i = 0; i < limits.input_words; i++) {
        description->input_bits[i].legal = ls_read_upto(in, UINT32_MAX);
        description->input_bits[i].press = ls_read_upto(in, UINT32_MAX);
    }
}

static void read_table(ls_reader *in, ls_table *table)
{
    table->name = ls_read_terminated(in);
    table->rows = ls_read_upto(in, UINT32_MAX);
    table->field_count = read_count(in, MAX_FIELDS);
    ls_field *fields = ls_alloc(table->field_count, sizeof *fields);
    table->fields = fields;
    for (uint32_t i = 0; i < table->field_count; i++) {
        fields[i].name = ls_read_terminated(in);
        fields[i].type = ls_read_upto(in, UINT32_MAX);
        fields[i].length = ls_read_upto(in, UINT32_MAX);
    }
}

static void read_command(ls_reader *in, ls_game_command *command)
{
    command->name = ls_read_terminated(in);
    const char *alias = ls_read_terminated(in);
    command->alias = alias[0] ? alias : NULL;
    command->usage = ls_read_terminated(in);
    command->help = ls_read_terminated(in);
}

static void read_game(ls_reader *in, ls_description *description)
{
    ls_game *game = &description->game;
    game->name = ls_read_terminated(in);
    game->rules = ls_read_upto(in, UINT32_MAX);
    game->oldest_rules = ls_read_upto(in, UINT32_MAX);
    game->tick_hz = ls_read_upto(in, UINT32_MAX);
    read_limits(in, description);
    game->uses_globals = ls_read_upto(in, 1);
    description->hooks = ls_read_upto(in, UINT32_MAX);

    game->table_count = read_count(in, MAX_TABLES);
    game->tables = description->tables = ls_alloc(game->table_count, sizeof(ls_table));
    for (uint32_t i = 0; i < game->table_count; i++)
        read_table(in, &description->tables[i]);
    game->command_count = read_count(in, MAX_COMMANDS);
    game->commands = description->commands = ls_alloc(game->command_count, sizeof(ls_game_command));
    for (uint32_t i = 0; i < game->command_count; i++)
        read_command(in, &description->commands[i]);
}

bool ls_description_read(ls_bytes greeting, ls_description *description, ls_error *error)
{
    *description = (ls_description){.game = {LS_GAME_INTERFACE, sizeof(ls_game)}};
    ls_write(&description->greeting, greeting.data, greeting.size);
    ls_reader in = ls_reader_of(ls_buffer_bytes(&description->greeting));
    ls_bytes magic = ls_bytes_of_text(LS_WORKER_MAGIC);
    if (!ls_bytes_equal(ls_read_bytes(&in, magic.size), magic))
        return LS_FAIL(error, "wrote nonsense in place of a greeting");
    uint32_t version = ls_read_upto(&in, UINT32_MAX);
    if (version != LS_WORKER_PROTOCOL)
        return LS_FAIL(error, "speaks version %u of the workers' protocol, and this release %d",
                       version, LS_WORKER_PROTOCOL);
    read_game(&in, description);
    return !in.failed || LS_FAIL(error, "described its game in nonsense");
}

void ls_description_free(ls_description *description)
{
    for (uint32_t i = 0; i < description->game.table_count; i++)
        free((void *)description->tables[i].fields);
    free(description->input_bits);
    free(description->tables);
    free(description->commands);
    ls_buffer_free(&description->greeting);
}

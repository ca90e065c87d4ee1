/* An ls_game whose hooks are JavaScript's. A match, or opened content, is a number of its own. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "boundary.h"

/* clang-format off */
#define HOOKS(X) \
    X(create) X(destroy) X(step) X(save) X(load) X(open_content) X(close_content) X(checksum) \
    X(over) X(result) X(persist) X(checkpoints) X(cue) X(map) X(view) X(predict) X(bot_words) \
    X(bot_command) X(cheat) X(copy)

#define VALUES(X) \
    X(name) X(rules) X(oldest_rules) X(tick_hz) X(tables) X(table_count) X(commands) \
    X(command_count) X(uses_globals) X(input_words) X(input_bits) X(max_command_bytes) \
    X(command_bytes_per_second)

/* A console command is told nothing of which it is, so each needs a function of its own. */
#define EIGHT(X, n) X(n, 0) X(n, 1) X(n, 2) X(n, 3) X(n, 4) X(n, 5) X(n, 6) X(n, 7)
#define COMMANDS(X) \
    EIGHT(X, 0) EIGHT(X, 1) EIGHT(X, 2) EIGHT(X, 3) EIGHT(X, 4) EIGHT(X, 5) EIGHT(X, 6) EIGHT(X, 7)
/* clang-format on */

ls_game ls_js_game = {LS_GAME_INTERFACE, sizeof(ls_game)};

#define DECLARE(hook) IMPORT(game, hook) __typeof__(*ls_js_game.hook) js_##hook;
HOOKS(DECLARE)

IMPORT(game, command) bool js_command(uint32_t index, const void *match, const ls_game_call *call);

#define DEFINE_COMMAND(high, low)                                                \
    static bool command_##high##low(const void *match, const ls_game_call *call) \
    {                                                                            \
        return js_command(8 * (high) + (low), match, call);                      \
    }
COMMANDS(DEFINE_COMMAND)

typedef bool command_function(const void *match, const ls_game_call *call);

/* NULL beyond the last. */
EXPORT(command_function *, game_command_function, uint32_t index)
{
#define LIST_COMMAND(high, low) command_##high##low,
    static command_function *const functions[] = {COMMANDS(LIST_COMMAND)};
    return index < LS_COUNT(functions) ? functions[index] : NULL;
}

EXPORT(void, game_use_hook, const char *member)
{
#define USE(hook)                   \
    if (strcmp(member, #hook) == 0) \
        ls_js_game.hook = js_##hook;
    HOOKS(USE)
}

EXPORT(void, game_set, const char *member, uintptr_t value)
{
#define SET(name)                   \
    if (strcmp(member, #name) == 0) \
        ls_js_game.name = (__typeof__(ls_js_game.name))value;
    VALUES(SET) /* NOLINT(performance-no-int-to-ptr) */
}

EXPORT(void, sink_write, const ls_sink *sink, const void *data, size_t size)
{
    sink->write(sink->context, data, size);
}

EXPORT(void *, allocate, size_t size)
{
    return ls_alloc(size, 1);
}

EXPORT(void, release, void *memory)
{
    free(memory);
}

/*   header = game | rules | layout | seats | tick_hz | u64 seed | world | content | progress |
 *            [limits | options]                                         if the layout is EXTENDED
 */
#include "game/header.h"

#include <string.h>

#include "base/text.h"
#include "game/interface.h"

/* The first release wrote an input's size in bytes here, and refuses any other number. */
enum { BASIC = 4, EXTENDED = 0 };

bool ls_header_is_basic(const ls_header *header)
{
    return ls_limits_equal(header->limits, LS_DEFAULT_LIMITS) && header->options.size == 0;
}

void ls_header_write(ls_buffer *out, const ls_header *header)
{
    ls_write_string(out, header->game);
    ls_write_varint(out, header->rules);
    ls_write_varint(out, ls_header_is_basic(header) ? BASIC : EXTENDED);
    ls_write_varint(out, header->seats);
    ls_write_varint(out, header->tick_hz);
    ls_write_u64(out, header->seed);
    ls_write_string(out, header->world);
    ls_write(out, header->content.bytes, sizeof header->content.bytes);
    ls_write(out, header->progress.bytes, sizeof header->progress.bytes);
    if (ls_header_is_basic(header))
        return;
    ls_limits_write(out, header->limits);
    ls_write_blob(out, header->options);
}

static bool in_range(const ls_header *header)
{
    return header->seats >= 1 && header->seats <= LS_MAX_SEATS &&
           header->tick_hz >= LS_MIN_TICK_HZ && header->tick_hz <= LS_MAX_TICK_HZ;
}

bool ls_header_read(ls_reader *in, ls_header *header, ls_error *error)
{
    *header = (ls_header){0};
    ls_read_string(in, header->game, sizeof header->game);
    header->rules = ls_read_upto(in, UINT32_MAX);
    uint32_t layout = ls_read_upto(in, UINT32_MAX);
    header->seats = ls_read_upto(in, UINT32_MAX);
    header->tick_hz = ls_read_upto(in, UINT32_MAX);
    header->seed = ls_read_u64(in);
    ls_read_string(in, header->world, sizeof header->world);
    ls_read(in, header->content.bytes, sizeof header->content.bytes);
    ls_read(in, header->progress.bytes, sizeof header->progress.bytes);
    header->limits = layout == EXTENDED ? ls_limits_read(in) : LS_DEFAULT_LIMITS;
    if (layout == EXTENDED)
        header->options = ls_read_bytes(in, ls_read_upto(in, LS_MAX_OPTIONS_BYTES));

    if (in->failed || !in_range(header) || !ls_text_is_plain(header->game) ||
        !ls_text_is_plain(header->world))
        ls_error_set(error, "the match's header is malformed");
    else if (layout != BASIC && layout != EXTENDED)
        ls_error_set(error, "the match's header is of a later release; upgrade Lockstep");
    else
        return true;
    ls_reader_fail(in);
    return false;
}

bool ls_header_is_relay(const ls_header *header)
{
    return strcmp(header->game, ls_relay_game()->name) == 0;
}

bool ls_game_plays_by(const ls_game *game, uint32_t rules)
{
    uint32_t oldest = game->oldest_rules ? game->oldest_rules : game->rules;
    return rules >= oldest && rules <= game->rules;
}

bool ls_header_suits(const ls_header *header, const ls_game *game, ls_error *error)
{
    if (!ls_header_is_relay(header) &&
        (strcmp(header->game, game->name) != 0 || !ls_game_plays_by(game, header->rules)))
        return LS_FAIL(error,
                       "the match is of game '%s', rules version %u, but this is game '%s', "
                       "rules version %u; use the same game and version",
                       header->game, header->rules, game->name, game->rules);
    if (!in_range(header))
        return LS_FAIL(error, "the match has %u seats at %u Hz; use 1 to %d seats at %d to %d Hz",
                       header->seats, header->tick_hz, LS_MAX_SEATS, LS_MIN_TICK_HZ,
                       LS_MAX_TICK_HZ);
    if (game->tick_hz != 0 && game->tick_hz != header->tick_hz)
        return LS_FAIL(error, "the match runs at %u Hz, but game '%s' runs only at %u Hz",
                       header->tick_hz, game->name, game->tick_hz);
    /* A relay carries whatever its clients' game sends. */
    return game == ls_relay_game() ||
           ls_limits_suit(header->limits, ls_game_limits(game), "this game", error);
}

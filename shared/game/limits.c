#include "game/limits.h"

#include "base/memory.h"

enum {
    SECOND_US = 1000000,
    COMMANDS_PER_SECOND = 4,
    /* A tiny command still takes one of a frame's events. */
    LEAST_COMMAND_BYTES = 16,
};

ls_limits ls_game_limits(const ls_game *game)
{
    return (ls_limits){
        .input_words = game->input_words ? game->input_words : 1,
        .command_bytes = game->max_command_bytes ? game->max_command_bytes : LS_MAX_EVENT_BYTES,
        .command_bytes_per_second = game->command_bytes_per_second,
    };
}

ls_input_bits ls_game_input_bits(const ls_game *game, uint32_t word)
{
    ls_input_bits bits = {0};
    if (game->input_bits)
        bits = game->input_bits[word];
    else if (word == 0)
        bits = (ls_input_bits){game->legal_bits, game->press_bits};
    return (ls_input_bits){bits.legal ? bits.legal : UINT32_MAX, bits.press};
}

bool ls_limits_equal(ls_limits a, ls_limits b)
{
    return a.input_words == b.input_words && a.command_bytes == b.command_bytes &&
           a.command_bytes_per_second == b.command_bytes_per_second;
}

bool ls_limits_suit(ls_limits match, ls_limits own, const char *whose, ls_error *error)
{
    if (match.input_words != own.input_words)
        return LS_FAIL(error, "the match has input_words %u, but %s has input_words %u",
                       match.input_words, whose, own.input_words);
    if (match.command_bytes > own.command_bytes)
        return LS_FAIL(error, "the match has max_command_bytes %u, but %s has max_command_bytes %u",
                       match.command_bytes, whose, own.command_bytes);
    return true;
}

void ls_limits_write(ls_buffer *out, ls_limits limits)
{
    ls_write_varint(out, limits.input_words);
    ls_write_varint(out, limits.command_bytes);
    ls_write_varint(out, limits.command_bytes_per_second);
}

ls_limits ls_limits_read(ls_reader *in)
{
    ls_limits limits;
    limits.input_words = ls_read_upto(in, LS_MAX_INPUT_WORDS);
    limits.command_bytes = ls_read_upto(in, LS_MAX_COMMAND_BYTES);
    limits.command_bytes_per_second = ls_read_upto(in, LS_MAX_COMMAND_BYTES_PER_SECOND);
    if (limits.input_words == 0 || limits.command_bytes == 0)
        ls_reader_fail(in);
    return limits;
}

uint64_t ls_command_cost_us(ls_limits limits, size_t size)
{
    if (limits.command_bytes_per_second == 0)
        return SECOND_US / COMMANDS_PER_SECOND;
    uint64_t bytes = LS_MAX(size, LEAST_COMMAND_BYTES), rate = limits.command_bytes_per_second;
    return (bytes * SECOND_US + rate - 1) / rate;
}

uint32_t ls_command_bytes_for(ls_limits limits, uint64_t cost_us)
{
    if (cost_us >= ls_command_cost_us(limits, limits.command_bytes))
        return limits.command_bytes;
    if (cost_us < ls_command_cost_us(limits, 1))
        return 0;
    return (uint32_t)(cost_us * limits.command_bytes_per_second / SECOND_US);
}

uint64_t ls_command_burst_us(ls_limits limits)
{
    if (limits.command_bytes_per_second == 0)
        return 2 * SECOND_US;
    return LS_MAX(ls_command_cost_us(limits, limits.command_bytes), SECOND_US);
}

uint64_t ls_command_window_us(ls_limits limits)
{
    return LS_MAX(ls_command_burst_us(limits), 2 * SECOND_US);
}

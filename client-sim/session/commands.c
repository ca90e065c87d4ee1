#include "session/commands.h"

#include <string.h>

#include "base/memory.h"
#include "game/header.h"

/* A server that loses its disk or its power goes back by a second or so. This is ample. */
enum { KEPT_FRAMES = 15 * LS_MAX_TICK_HZ };

static uint32_t end_of(const ls_commands *commands)
{
    return commands->first + (uint32_t)commands->count;
}

static void forget(ls_commands *commands, size_t count)
{
    if (count == 0)
        return;
    for (size_t i = 0; i < count; i++)
        ls_buffer_free(&commands->kept[i].data);
    commands->first += (uint32_t)count;
    commands->count -= count;
    memmove(commands->kept, commands->kept + count, commands->count * sizeof *commands->kept);
}

void ls_commands_free(ls_commands *commands)
{
    forget(commands, commands->count);
    free(commands->kept);
    ls_buffer_free(&commands->stream);
}

void ls_commands_restart(ls_commands *commands, ls_limits limits, uint32_t taken)
{
    /* Another process has had the seat, so there is no telling which of these ran. */
    if (taken > end_of(commands)) {
        forget(commands, commands->count);
        commands->first = commands->confirmed = commands->run = taken;
    }
    /* The server has gone back further than they were kept, so those between are lost. */
    commands->first = LS_MIN(commands->first, taken);
    commands->limits = limits;
    commands->sent = taken;
    commands->run = LS_MIN(commands->run, taken);
    commands->confirmed = LS_MIN(commands->confirmed, taken);
    commands->run_frame = 0;
    for (uint32_t number = taken; number < end_of(commands); number++)
        commands->kept[number - commands->first].frame = 0;
    commands->pace = (ls_rate){0};
    commands->resender = (ls_resender){0};
    ls_buffer_clear(&commands->stream);
}

/* What is left of the window, by those from `run` up to `end`. */
static uint64_t window_left_us(const ls_commands *commands, uint32_t end)
{
    uint64_t used_us = 0, window_us = ls_command_window_us(commands->limits);
    for (uint32_t number = commands->run; number < end; number++)
        used_us +=
            ls_command_cost_us(commands->limits, ls_commands_at(commands, number)->data.size);
    return window_us - LS_MIN(used_us, window_us);
}

uint32_t ls_commands_space(const ls_commands *commands, uint64_t now_us)
{
    ls_limits limits = commands->limits;
    uint64_t earned_us = ls_rate_left_us(&commands->budget, now_us, ls_command_burst_us(limits));
    uint64_t window_us = window_left_us(commands, end_of(commands));
    return ls_command_bytes_for(limits, LS_MIN(earned_us, window_us));
}

bool ls_commands_add(ls_commands *commands, ls_bytes data, uint32_t frame, uint64_t now_us)
{
    ls_limits limits = commands->limits;
    if (data.size == 0 || data.size > ls_commands_space(commands, now_us))
        return false;
    ls_rate_spend(&commands->budget, now_us, ls_command_cost_us(limits, data.size),
                  ls_command_burst_us(limits));
    commands->kept =
        ls_grow(commands->kept, &commands->capacity, commands->count + 1, sizeof *commands->kept);
    ls_kept_command *command = &commands->kept[commands->count++];
    *command = (ls_kept_command){frame};
    ls_write(&command->data, data.data, data.size);
    return true;
}

/* Only those that are sent again can be more than the server would take at once. */
static bool may_send_next(ls_commands *commands, uint64_t now_us)
{
    if (commands->sent == end_of(commands))
        return false;
    ls_limits limits = commands->limits;
    uint64_t cost_us =
        ls_command_cost_us(limits, ls_commands_at(commands, commands->sent)->data.size);
    return cost_us <= window_left_us(commands, commands->sent) &&
           ls_rate_spend(&commands->pace, now_us, cost_us, ls_command_window_us(limits));
}

/* Gives the length of the stream. */
static uint64_t send_more(ls_commands *commands, uint64_t now_us)
{
    while (may_send_next(commands, now_us)) {
        const ls_kept_command *command = ls_commands_at(commands, commands->sent++);
        ls_write_varint(&commands->stream, command->frame);
        ls_write_blob(&commands->stream, ls_buffer_bytes(&command->data));
    }
    return commands->resender.ack.received + commands->stream.size;
}

ls_round ls_commands_round(ls_commands *commands, uint64_t now_us)
{
    return ls_resender_round(&commands->resender, send_more(commands, now_us));
}

ls_round ls_commands_last_round(ls_commands *commands, uint64_t now_us)
{
    ls_range rest = {commands->resender.ack.received, send_more(commands, now_us)};
    return (ls_round){.count = rest.start < rest.end, .ranges = {rest}};
}

ls_piece ls_commands_piece(const ls_commands *commands, ls_round *round, size_t limit)
{
    ls_range range = ls_round_next(round, limit);
    ls_piece piece = {round->due, range.start, .round = round->number};
    if (range.end > range.start)
        piece.bytes =
            (ls_bytes){commands->stream.data + (range.start - commands->resender.ack.received),
                       (size_t)(range.end - range.start)};
    return piece;
}

bool ls_commands_take_ack(ls_commands *commands, const ls_downlink *downlink)
{
    uint64_t received = downlink->ack.received - commands->resender.ack.received;
    if (received > commands->stream.size || downlink->commands_run > commands->sent)
        return false;
    if (received > 0)
        ls_buffer_consume(&commands->stream, (size_t)received);
    commands->resender.ack = downlink->ack;
    /* It may be about an earlier process's commands, and so count fewer. */
    for (; commands->run < downlink->commands_run; commands->run++) {
        commands->kept[commands->run - commands->first].frame = downlink->head;
        commands->run_frame = downlink->head;
    }
    return true;
}

void ls_commands_confirm(ls_commands *commands, uint32_t frame, uint32_t count)
{
    /* Counting alone would miss those in the frames that a snapshot skips. */
    commands->confirmed = frame >= commands->run_frame
                              ? commands->run
                              : LS_MIN(commands->confirmed + count, commands->run);
    size_t old = 0;
    while (commands->first + old < commands->confirmed &&
           commands->kept[old].frame + KEPT_FRAMES < frame)
        old++;
    forget(commands, old);
}

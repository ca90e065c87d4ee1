/* Each command runs once, in order. Both ends count a seat's commands from the start of the match.
 * The client keeps one until the server says that it is in a journalled frame, and a new session
 * sends again those that the welcome does not count. */
#include <string.h>

#include "base/memory.h"
#include "session/internal.h"
#include "wire/members.h"

static void send_kept(ls_client_session *session, uint32_t index)
{
    const ls_kept_command *command = &session->commands.kept[index];
    ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL,
                    (ls_bytes){command->message, command->size});
}

bool ls_client_session_command(ls_client_session *session, ls_bytes command, uint64_t now_us)
{
    ls_commands *commands = &session->commands;
    if (session->stage != LS_CLIENT_STAGE_RUNNING || !ls_client_session_has_seat(session) ||
        command.size == 0 || command.size > LS_MAX_EVENT_BYTES ||
        commands->count == LS_COMMAND_BURST ||
        !ls_rate_take(&commands->rate, now_us, LS_COMMANDS_PER_SECOND, LS_COMMAND_BURST))
        return false;
    ls_kept_command *kept = &commands->kept[commands->count];
    kept->message[0] = LS_MESSAGE_COMMAND;
    memcpy(kept->message + 1, command.data, command.size);
    kept->size = (uint8_t)(1 + command.size);
    send_kept(session, commands->count);
    commands->count += (session->netchan.features & LS_FEATURE_COMMAND_ACK) != 0;
    return true;
}

bool ls_commands_take_ack(ls_client_session *session, ls_reader *in)
{
    ls_commands *commands = &session->commands;
    uint32_t run = ls_read_upto(in, commands->first + commands->count);
    if (!ls_members_skip(in))
        return false;
    /* It may be about an earlier process's commands. */
    uint32_t done = run - LS_MIN(run, commands->first);
    commands->first += done;
    commands->count -= done;
    memmove(commands->kept, commands->kept + done, commands->count * sizeof *commands->kept);
    return true;
}

void ls_commands_resend(ls_client_session *session, uint32_t taken)
{
    ls_commands *commands = &session->commands;
    /* Another process has had the seat, so there is no telling which of these ran. */
    if (taken > commands->first + commands->count)
        *commands = (ls_commands){commands->rate, .first = taken};
    /* A power cut has taken the server back. */
    if (taken < commands->first)
        commands->first = taken;
    for (uint32_t i = taken - commands->first; i < commands->count; i++) {
        /* The server's limit counts these too. */
        ls_rate_take(&commands->rate, session->updated_us, LS_COMMANDS_PER_SECOND,
                     LS_COMMAND_BURST);
        send_kept(session, i);
    }
}

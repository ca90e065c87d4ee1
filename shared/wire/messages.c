#include "wire/messages.h"

#include "base/text.h"
#include "wire/members.h"

/* The tags of members. */
enum { JOIN_LIMITS = 1, NEED_RESUME_POINT = 1 };
enum { WELCOME_GRACE = 1, WELCOME_COMMANDS = 2, WELCOME_OPTIONS = 3 };

static const struct {
    const char *name;
    bool passing;
    const char *text;
} reasons[] = {
#define X(id, name, passing, text) {name, passing, text},
    LS_REASONS(X)
#undef X
};

const char *ls_reason_name(ls_reason reason)
{
    return reasons[reason].name;
}

const char *ls_reason_text(ls_reason reason)
{
    return reasons[reason].text;
}

bool ls_reason_is_passing(ls_reason reason)
{
    return reason < LS_REASON_COUNT && reasons[reason].passing;
}

static void read_plain(ls_reader *in, char *text, size_t capacity)
{
    ls_read_string(in, text, capacity);
    if (!ls_text_is_plain(text))
        ls_reader_fail(in);
}

void ls_farewell_write(ls_buffer *out, const ls_farewell *farewell)
{
    ls_write_u8(out, LS_MESSAGE_FAREWELL);
    ls_write_u8(out, (uint8_t)farewell->reason);
    ls_write_string(out, farewell->text);
}

bool ls_farewell_read(ls_reader *in, ls_farewell *farewell)
{
    farewell->reason = (ls_reason)ls_read_u8(in);
    read_plain(in, farewell->text, sizeof farewell->text);
    return ls_members_skip(in);
}

void ls_join_write(ls_buffer *out, const ls_join *join)
{
    ls_write_u8(out, LS_MESSAGE_JOIN);
    ls_write_string(out, join->game);
    ls_write_varint(out, join->oldest_rules);
    ls_write_varint(out, join->rules);
    ls_write_string(out, join->name);
    ls_write_string(out, join->room);
    ls_write_u8(out, join->spectator);
    ls_write_blob(out, join->ticket);
    if (ls_limits_equal(join->limits, LS_DEFAULT_LIMITS))
        return;
    uint8_t storage[16];
    ls_buffer value = ls_buffer_over(storage, sizeof storage);
    ls_limits_write(&value, join->limits);
    ls_member_write(out, JOIN_LIMITS, ls_buffer_bytes(&value));
}

bool ls_join_read(ls_reader *in, ls_join *join)
{
    read_plain(in, join->game, sizeof join->game);
    join->oldest_rules = ls_read_upto(in, UINT32_MAX);
    join->rules = ls_read_upto(in, UINT32_MAX);
    read_plain(in, join->name, sizeof join->name);
    read_plain(in, join->room, sizeof join->room);
    join->spectator = ls_read_upto(in, 1);
    join->ticket = ls_read_blob(in);
    join->limits = LS_DEFAULT_LIMITS;
    for (ls_member member; ls_member_read(in, &member);) {
        if (member.tag == JOIN_LIMITS)
            join->limits = ls_limits_read(&member.value);
        if (member.value.failed)
            return false;
    }
    return ls_reader_done(in) && join->ticket.size <= LS_JOIN_TICKET_BYTES;
}

static void write_unless_zero(ls_buffer *out, uint32_t tag, uint32_t value)
{
    uint8_t bytes[4];
    ls_store_u32(bytes, value);
    if (value != 0)
        ls_member_write(out, tag, (ls_bytes){bytes, sizeof bytes});
}

void ls_welcome_write(ls_buffer *out, const ls_welcome *welcome)
{
    ls_write_u8(out, LS_MESSAGE_WELCOME);
    ls_write_string(out, welcome->room);
    ls_write_varint(out, welcome->epoch);
    ls_write_varint(out, (uint32_t)(welcome->seat + 1)); /* no seat wraps round to 0 */
    ls_write_varint(out, welcome->checksum_every);
    ls_header_write(out, &welcome->header);
    write_unless_zero(out, WELCOME_GRACE, welcome->grace_ms);
    write_unless_zero(out, WELCOME_COMMANDS, welcome->commands);
    write_unless_zero(out, WELCOME_OPTIONS, welcome->has_options);
}

bool ls_welcome_read(ls_reader *in, ls_welcome *welcome)
{
    ls_error ignored;
    read_plain(in, welcome->room, sizeof welcome->room);
    welcome->epoch = ls_read_upto(in, UINT32_MAX);
    uint32_t seat_from_1 = ls_read_upto(in, LS_MAX_SEATS);
    welcome->seat = seat_from_1 - 1;
    welcome->checksum_every = ls_read_upto(in, LS_MAX_CHECKSUM_EVERY);
    if (!ls_header_read(in, &welcome->header, &ignored))
        return false;
    welcome->grace_ms = welcome->commands = 0;
    welcome->has_options = false;
    for (ls_member member; ls_member_read(in, &member);)
        if (member.tag == WELCOME_GRACE)
            welcome->grace_ms = ls_read_u32(&member.value);
        else if (member.tag == WELCOME_COMMANDS)
            welcome->commands = ls_read_u32(&member.value);
        else if (member.tag == WELCOME_OPTIONS)
            welcome->has_options = ls_read_u32(&member.value) != 0;
    return ls_reader_done(in) && seat_from_1 <= welcome->header.seats &&
           welcome->checksum_every > 0 && welcome->header.options.size == 0;
}

void ls_need_write(ls_buffer *out, const ls_need *need)
{
    ls_write_u8(out, LS_MESSAGE_NEED);
    ls_write_u8(out, (uint8_t)need->parts);
    if (!need->can_resume)
        return;
    uint8_t storage[32];
    ls_buffer value = ls_buffer_over(storage, sizeof storage);
    ls_write_varint(&value, need->point.frame);
    ls_write_u64(&value, need->point.trail);
    ls_write_varint(&value, need->point.agreed);
    ls_write_varint(&value, need->point.checked);
    ls_write_u64(&value, need->point.checksum);
    ls_member_write(out, NEED_RESUME_POINT, ls_buffer_bytes(&value));
}

bool ls_need_read(ls_reader *in, ls_need *need)
{
    *need = (ls_need){ls_read_upto(in, LS_NEED_ALL)};
    for (ls_member member; ls_member_read(in, &member);) {
        if (member.tag != NEED_RESUME_POINT)
            continue;
        ls_resume_point *point = &need->point;
        point->frame = ls_read_upto(&member.value, UINT32_MAX);
        point->trail = ls_read_u64(&member.value);
        point->agreed = ls_read_upto(&member.value, UINT32_MAX);
        point->checked = ls_read_upto(&member.value, point->frame);
        point->checksum = ls_read_u64(&member.value);
        need->can_resume = !member.value.failed;
    }
    return ls_reader_done(in);
}

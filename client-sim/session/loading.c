#include <string.h>

#include "base/memory.h"
#include "session/internal.h"
#include "wire/members.h"

/* A server that asks for states faster than it takes them would have them pile up here. */
enum { MAX_STATES_OWED = 8 };

enum {
    USUAL_GRACE_MS = 30000,
    /* A server counts no time for which it was stalled or down, so a short grace may outlast that.
     */
    LEAST_GRACE_MS = 10000,
    /* How long past the grace time a client tries, since the server may have heard it last. */
    LAST_TRY_MS = 1000,
};

static bool can_resume(const ls_client_session *session)
{
    return (session->netchan.features & LS_FEATURE_RESUME) && session->needs == 0 &&
           session->has_run;
}

static void send_needs(ls_client_session *session)
{
    const ls_playout *playout = &session->playout;
    ls_need need = {session->needs,
                    can_resume(session),
                    {playout->baseline.number, playout->trail, session->checked.agreed,
                     playout->checked, session->status.checksum}};
    uint8_t storage[LS_MAX_MESSAGE];
    ls_buffer out = ls_buffer_over(storage, sizeof storage);
    ls_need_write(&out, &need);
    ls_netchan_send(&session->netchan, LS_CHANNEL_CONTROL, ls_buffer_bytes(&out));
}

static bool is_digest_of(const ls_digest *digest, ls_bytes bytes)
{
    ls_digest actual = ls_digest_of(bytes);
    return ls_digest_equal(digest, &actual);
}

static bool open_content(ls_client_session *session, ls_bytes bytes)
{
    ls_error why;
    ls_content *content = ls_content_open(session->config.game, bytes, &why);
    if (!content)
        return !ls_client_session_fail(session, "the game refuses the match's content: %s",
                                       why.text);
    ls_content_release(session->content);
    session->content = content;
    return true;
}

static bool is_same_match(const ls_welcome *a, const ls_welcome *b)
{
    return strcmp(a->room, b->room) == 0 && a->seat == b->seat &&
           a->header.seats == b->header.seats && a->header.seed == b->header.seed &&
           ls_limits_equal(a->header.limits, b->header.limits);
}

bool ls_loading_take_welcome(ls_client_session *session, ls_reader *in)
{
    ls_welcome welcome;
    if (!ls_welcome_read(in, &welcome))
        return false;
    if (session->welcomed && !is_same_match(&welcome, &session->welcome))
        return ls_client_session_fail(session, "the server has another match in room %s",
                                      welcome.room);
    const ls_header *header = &welcome.header;
    ls_error why;
    if (!ls_header_suits(header, session->config.game, &why))
        return ls_client_session_fail(session, "%s", why.text);

    /* A server that lost its last frames in a power cut will make others of the same numbers. */
    if (welcome.epoch != session->welcome.epoch)
        session->cues.given = 0;
    session->cues.seat = welcome.seat;
    session->status.reconnects += session->welcomed;
    session->welcomed = session->config.credentials.knows_server = true;
    uint32_t grace_ms = welcome.grace_ms != 0 ? welcome.grace_ms : USUAL_GRACE_MS;
    session->patience_ms =
        LS_CLAMP(grace_ms, (uint32_t)LEAST_GRACE_MS, UINT32_MAX - LAST_TRY_MS) + LAST_TRY_MS;
    session->welcome = welcome;
    session->welcome.header.options = ls_buffer_bytes(&session->options);
    session->stage = LS_CLIENT_STAGE_LOADING;
    session->generation = 0;
    session->playout.end = 0;
    session->playout.held = true;
    session->inputs = (ls_inputs){.due_us = UINT64_MAX};
    ls_clock_init(&session->clock, header->tick_hz);
    ls_reassembly_reset(&session->playout.pieces, 0);
    ls_commands_restart(&session->commands, header->limits, welcome.commands);

    session->needs = 0;
    if (ls_header_is_relay(header)) {
        if (!session->content && !open_content(session, (ls_bytes){0}))
            return true;
    } else if (!session->content || !ls_digest_equal(&session->content->digest, &header->content)) {
        session->needs |= LS_NEED_CONTENT;
    }
    if (!is_digest_of(&header->progress, ls_buffer_bytes(&session->progress)))
        session->needs |= LS_NEED_PROGRESS;
    if (welcome.has_options && session->options.size == 0)
        session->needs |= LS_NEED_OPTIONS;
    send_needs(session);
    return true;
}

static bool is_sound_part(const ls_header *header, uint8_t part, ls_bytes bytes)
{
    if (part == LS_NEED_OPTIONS)
        return bytes.size <= LS_MAX_OPTIONS_BYTES;
    return is_digest_of(part == LS_NEED_CONTENT ? &header->content : &header->progress, bytes);
}

static bool take_part(ls_client_session *session, uint8_t part, ls_bytes bytes)
{
    ls_header *header = &session->welcome.header;
    if (!(session->needs & part) || !is_sound_part(header, part, bytes))
        return false;
    if (part == LS_NEED_OPTIONS) {
        ls_write(&session->options, bytes.data, bytes.size);
        header->options = ls_buffer_bytes(&session->options);
    } else if (part == LS_NEED_PROGRESS) {
        ls_buffer_clear(&session->progress);
        ls_write(&session->progress, bytes.data, bytes.size);
    } else if (!open_content(session, bytes)) {
        return true;
    }
    session->needs &= (uint8_t)~part;
    if (session->needs == 0)
        send_needs(session);
    return true;
}

void ls_loading_forget_match(ls_client_session *session)
{
    ls_match *match = session->match;
    session->match = NULL;
    session->has_run = false;
    ls_prediction_restart(session);
    ls_match_destroy(match);
}

/* The old match goes first, since a game may have room for only one. */
static bool create_match(ls_client_session *session, ls_error *why)
{
    ls_loading_forget_match(session);
    session->match = ls_match_create(session->content, &session->welcome.header,
                                     ls_buffer_bytes(&session->progress), why);
    return session->match != NULL;
}

static bool load(ls_client_session *session, uint32_t frame, ls_bytes state, ls_error *why)
{
    if ((!session->match || frame == 0) && !create_match(session, why))
        return false;
    if (frame == 0)
        return true;
    if (ls_match_load(session->match, frame, state))
        return true;
    ls_loading_forget_match(session);
    return LS_FAIL(why, "the game refuses the server's snapshot of frame %u", frame);
}

static uint64_t read_offset(const ls_client_session *session, ls_reader *in)
{
    return session->netchan.features & LS_FEATURE_PIECES ? ls_read_offset(in) : 0;
}

/* The frames that come from now on follow the playout's baseline, and their pieces `offset`. */
static void start_running(ls_client_session *session, uint8_t generation, uint64_t offset)
{
    ls_reassembly_reset(&session->playout.pieces, offset);
    session->stage = LS_CLIENT_STAGE_RUNNING;
    session->has_run = true;
    session->tries = 0;
    session->generation = generation;
    session->playout.received = session->playout.baseline.number;
    ls_buffer_clear(&session->playout.queue);
    ls_unpacker_free(&session->interrupted);
}

static bool take_snapshot(ls_client_session *session, ls_reader *in)
{
    uint8_t generation = ls_read_u8(in);
    bool repairs = ls_read_upto(in, 1);
    ls_baseline baseline = ls_baseline_of(&session->welcome.header);
    ls_baseline_read(in, &baseline);
    uint64_t trail = session->netchan.features & LS_FEATURE_RESUME ? ls_read_u64(in) : 0;
    uint64_t offset = read_offset(session, in);
    if (in->failed || generation == 0 || baseline.number > INT32_MAX || session->needs != 0)
        return false;
    ls_error why;
    if (!load(session, baseline.number, ls_read_bytes(in, in->left), &why))
        return ls_client_session_fail(session, "%s", why.text);

    session->status.desyncs += repairs;
    session->playout.baseline = baseline;
    session->playout.trail = trail;
    session->playout.checked = 0;
    ls_prediction_restart(session);
    ls_checked_states_reset(&session->checked, baseline.number);
    start_running(session, generation, offset);
    return true;
}

bool ls_loading_take_resume(ls_client_session *session, ls_reader *in)
{
    uint8_t generation = ls_read_u8(in);
    uint64_t offset = read_offset(session, in);
    if (!ls_members_skip(in) || generation == 0 || !can_resume(session))
        return false;
    start_running(session, generation, offset);
    return true;
}

void ls_loading_interrupt(ls_client_session *session)
{
    ls_unpacker *coming = session->netchan.unpacker;
    if (!coming || coming->missing == coming->pages.size)
        return;
    ls_unpacker_free(&session->interrupted);
    session->interrupted = *coming;
    *coming = (ls_unpacker){0};
}

ls_arrival ls_loading_accept(ls_client_session *session, ls_inbox *inbox)
{
    ls_bytes bases[2] = {ls_unpacker_body(&session->interrupted)};
    ls_buffer state = {0};
    uint8_t kind = inbox->message.data[0];
    if (kind == LS_MESSAGE_CONTENT && session->content) {
        bases[1] = session->content->bytes;
    } else if (kind == LS_MESSAGE_SNAPSHOT && session->needs == 0) {
        /* Even a match that has only been created has much in common with any later state. */
        ls_error why;
        if (!session->match && !create_match(session, &why)) {
            ls_client_session_fail(session, "%s", why.text);
            return LS_ARRIVAL_NOTHING;
        }
        ls_match_save(session->match, &state);
        bases[1] = ls_buffer_bytes(&state);
    }
    ls_arrival arrival = ls_netchan_accept(&session->netchan, bases, LS_COUNT(bases), inbox);
    ls_buffer_free(&state);
    return arrival;
}

static bool take_fetch(ls_client_session *session, ls_reader *in)
{
    uint32_t frame = ls_read_upto(in, UINT32_MAX);
    if (!ls_members_skip(in) || ls_netchan_transfers(&session->netchan) >= MAX_STATES_OWED)
        return false;
    const ls_checked_state *kept = ls_checked_states_find(&session->checked, frame);
    ls_buffer message = {0};
    ls_write_u8(&message, LS_MESSAGE_STATE);
    ls_write_varint(&message, frame);
    ls_write_u8(&message, kept != NULL);
    if (kept)
        ls_netchan_post_blob(&session->netchan, &message, kept->state);
    else
        ls_netchan_post(&session->netchan, &message, (ls_bytes){0});
    return true;
}

bool ls_loading_take_bulk(ls_client_session *session, ls_message_kind kind, ls_reader *in)
{
    switch (kind) {
    case LS_MESSAGE_CONTENT:
        return take_part(session, LS_NEED_CONTENT, ls_read_bytes(in, in->left));
    case LS_MESSAGE_PROGRESS:
        return take_part(session, LS_NEED_PROGRESS, ls_read_bytes(in, in->left));
    case LS_MESSAGE_OPTIONS:
        return take_part(session, LS_NEED_OPTIONS, ls_read_bytes(in, in->left));
    case LS_MESSAGE_SNAPSHOT:
        return take_snapshot(session, in);
    case LS_MESSAGE_FETCH:
        return take_fetch(session, in);
    default:
        return false;
    }
}

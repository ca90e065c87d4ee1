/* lockstep/replay.h: a playback that owns its file, tells of its frames and checks them. */
#include <lockstep/replay.h>
#include <sodium.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "game/globals.h"
#include "game/interface.h"
#include "replay/playback.h"

/* The least that a caller's struct can be: what the first release of it had. */
#define FIRST_CONFIG_SIZE (offsetof(ls_replay_config, context) + sizeof(void *))

struct ls_replay {
    ls_replay_config config; /* for its callbacks */
    ls_game game;
    ls_buffer file;
    ls_recording recording;
    ls_playback playback; /* with no match once a seek has failed */
    uint32_t last_frame;
    size_t next_checksum; /* the first in the recording that is not behind the match */
    double frames_due;    /* less than one, between calls */
    uint32_t diverged_frame;
    uint64_t checksum;
    ls_error trouble;
};

/* The client has no JSON reader, and a room's report starts with its ending. */
static bool has_failed(const ls_recording *recording)
{
    static const char start[] = "{\"ending\":\"failed\"";
    return recording->ending.size >= strlen(start) &&
           memcmp(recording->ending.data, start, strlen(start)) == 0;
}

/* A failed match ends with the frame that killed the game, which must not kill the viewer too. */
static void find_last_frame(ls_replay *replay)
{
    replay->last_frame = replay->recording.frame_count;
    if (replay->last_frame == 0 || !has_failed(&replay->recording))
        return;
    replay->last_frame--;
    ls_error_set(&replay->trouble, "the game failed on the server, so its last frame is left out");
}

static bool start(ls_replay *replay, ls_error *error)
{
    ls_write(&replay->file, replay->config.file.data, replay->config.file.size);
    if (!ls_recording_read(&replay->recording, ls_buffer_bytes(&replay->file), error))
        return false;
    const ls_opening *opening = &replay->recording.opening;
    if (!ls_header_suits(&opening->header, &replay->game, error))
        return false;
    bool lacks_content = ls_header_is_relay(&opening->header) || opening->content_by_hash;
    ls_content *content = ls_content_open(
        &replay->game, lacks_content ? replay->config.content : opening->content, error);
    bool opened =
        content && ls_playback_open(&replay->playback, &replay->recording, content, error);
    ls_content_release(content);
    find_last_frame(replay);
    ls_recording_is_whole(&replay->recording, &replay->trouble);
    return opened;
}

static ls_replay *open_replay(const ls_replay_config *config, ls_error *error)
{
    if (!config || config->size < FIRST_CONFIG_SIZE) {
        ls_error_set(error, "set the config's size to sizeof(ls_replay_config)");
        return NULL;
    }
    if (sodium_init() < 0) {
        ls_error_set(error, "libsodium cannot start");
        return NULL;
    }
    ls_game game;
    if (!ls_game_adopt(config->game, &game, error) || !ls_globals_take(&game, error))
        return NULL;
    ls_replay *replay = ls_alloc(1, sizeof *replay);
    memcpy(&replay->config, config, LS_MIN(config->size, sizeof *config));
    replay->game = game;
    if (start(replay, error))
        return replay;
    ls_replay_close(replay);
    return NULL;
}

ls_replay *ls_replay_open(const ls_replay_config *config, ls_sink error)
{
    ls_error why;
    ls_replay *replay = open_replay(config, &why);
    if (!replay && error.write)
        error.write(error.context, why.text, strlen(why.text));
    return replay;
}

void ls_replay_close(ls_replay *replay)
{
    if (!replay)
        return;
    ls_playback_close(&replay->playback);
    ls_recording_free(&replay->recording);
    ls_buffer_free(&replay->file);
    ls_globals_release(&replay->game);
    free(replay);
}

/* Compares the present state with its recorded checksum, if it has one. */
static void check(ls_replay *replay)
{
    const ls_recording *recording = &replay->recording;
    uint32_t frame = ls_match_frame(replay->playback.match);
    size_t *next = &replay->next_checksum;
    while (*next < recording->checksum_count && recording->checksums[*next].frame < frame)
        ++*next;
    if (*next == recording->checksum_count || recording->checksums[*next].frame != frame)
        return;
    replay->checksum = ls_match_checksum(replay->playback.match);
    uint64_t recorded = recording->checksums[*next].value;
    if (replay->checksum == recorded || replay->diverged_frame != 0)
        return;
    replay->diverged_frame = frame;
    ls_error_set(&replay->trouble,
                 "frame %u has checksum %s, but %s was recorded; play it with the build of the "
                 "game that recorded it",
                 frame, ls_hex64(replay->checksum).text, ls_hex64(recorded).text);
}

static void tell(const ls_replay *replay, const ls_frame *frame)
{
    const ls_replay_config *config = &replay->config;
    const void *state = ls_replay_match(replay);
    ls_cue cue = {0};
    if (config->on_cue && replay->game.cue)
        for (uint32_t i = 0; replay->game.cue(state, i, &cue); i++)
            config->on_cue(config->context, &cue);
    if (config->on_frame)
        config->on_frame(config->context, frame);
}

static bool has_frames_left(const ls_replay *replay)
{
    const ls_match *match = replay->playback.match;
    return match && ls_match_frame(match) < replay->last_frame;
}

bool ls_replay_step(ls_replay *replay)
{
    ls_frame frame;
    if (!has_frames_left(replay) || !ls_cursor_next(&replay->playback.cursor, &frame))
        return false;
    ls_match_step(replay->playback.match, &frame);
    check(replay);
    tell(replay, &frame);
    return true;
}

bool ls_replay_advance(ls_replay *replay, double seconds)
{
    if (seconds > 0)
        replay->frames_due += seconds * replay->recording.opening.header.tick_hz;
    while (replay->frames_due >= 1 && ls_replay_step(replay))
        replay->frames_due--;
    return has_frames_left(replay);
}

bool ls_replay_seek(ls_replay *replay, uint32_t frame)
{
    if (!replay->playback.match)
        return false;
    frame = LS_MIN(frame, replay->last_frame);
    if (!ls_playback_seek(&replay->playback, frame, &replay->trouble)) {
        ls_playback_close(&replay->playback);
        return false;
    }
    replay->frames_due = 0;
    replay->next_checksum = 0;
    check(replay);
    return true;
}

const void *ls_replay_match(const ls_replay *replay)
{
    return replay->playback.match ? ls_match_state(replay->playback.match) : NULL;
}

void ls_replay_get_status(const ls_replay *replay, ls_replay_status *status)
{
    const ls_opening *opening = &replay->recording.opening;
    ls_replay_status whole = {
        .size = status->size,
        .frame = replay->playback.match ? ls_match_frame(replay->playback.match) : 0,
        .last_frame = replay->last_frame,
        .seats = opening->header.seats,
        .tick_hz = opening->header.tick_hz,
        .diverged_frame = replay->diverged_frame,
        .checksum = replay->checksum,
    };
    ls_text_copy(whole.room, sizeof whole.room, opening->room);
    ls_text_copy(whole.message, sizeof whole.message, replay->trouble.text);
    memcpy(status, &whole, LS_MIN(status->size, sizeof whole));
}

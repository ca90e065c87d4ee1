/* The record of a match in memory, whether it was read from a journal or from a replay. */
#pragma once

#include "game/frame.h"
#include "game/header.h"

/* What lies beyond either reads as damage, but for the end of a journal: see `last_frame`. */
enum {
    LS_MAX_RECORDED_FRAMES = 1 << 24,        /* 77 hours at 60 Hz */
    LS_MAX_RECORDED_FRAME_BYTES = 256 << 20, /* as encoded: about a day of 128 busy players */
};

/* All that is known before the first frame. */
typedef struct ls_opening {
    char room[32];
    uint64_t started_unix_s;
    ls_header header;
    char roster[LS_MAX_SEATS][33]; /* by seat, or ""; who comes later is in the frames */
    ls_bytes content;
    /* A journal then holds only the header's hash of it, and reads with `content` empty. */
    bool content_by_hash;
    ls_bytes progress;
} ls_opening;

typedef struct ls_recorded_checksum {
    uint32_t frame;
    uint64_t value;
} ls_recorded_checksum;

typedef enum ls_snapshot_storage {
    LS_SNAPSHOT_PLAIN,
    LS_SNAPSHOT_COMPRESSED,
    LS_SNAPSHOT_PIECES, /* compressed, in a journal's records with others between them */
} ls_snapshot_storage;

/* Read it through `ls_recording_snapshot`. */
typedef struct ls_recorded_snapshot {
    uint32_t frame;
    bool lasting; /* it belongs in the replay, and is not only there to resume from */
    bool large;   /* a journal may thin it out: see compaction.h */
    ls_snapshot_storage storage;
    ls_bytes stored;
    size_t stored_size; /* of pieces, without what is between them */
} ls_recorded_snapshot;

/* Somewhere that a cursor can start from. */
typedef struct ls_bookmark {
    size_t offset; /* of the next frame in `frames` */
    ls_baseline *baseline;
} ls_bookmark;

/* Read-only. It points into the file's bytes, which must outlive it. */
typedef struct ls_recording {
    uint32_t format; /* the file's version */
    bool is_journal;
    ls_opening opening;

    uint32_t frame_count;
    ls_buffer frames;       /* all of them from the first, checked, as game/frame.h encodes them */
    ls_bookmark *bookmarks; /* evenly spaced from frame 0, then one in the making */
    size_t bookmark_count, bookmark_capacity;

    /* Both by rising frame, and none beyond `frame_count`. */
    ls_recorded_checksum *checksums;
    size_t checksum_count, checksum_capacity;
    ls_recorded_snapshot *snapshots;
    size_t snapshot_count, snapshot_capacity;

    ls_bytes note;                      /* a journal's last, or empty */
    ls_bytes player_data[LS_MAX_SEATS]; /* a journal's, whether or not a frame has it yet */
    bool ended;
    ls_bytes ending; /* what the room said at the end */
    /* Beyond `frame_count` only in an ended journal with more frames than can be kept. */
    uint32_t last_frame;
    uint64_t last_checksum; /* or 0 */

    /* Reading stopped after this many bytes. If the file is longer, or is a replay with no end, it
     * is damaged. Cut a journal to this size before appending to it. */
    size_t valid_size;
    bool damaged;

    size_t max_frame_bytes;
    size_t stored_frame_bytes; /* how much of the file the frames take */
    ls_buffer unpacked_content, unpacked_progress;
} ls_recording;

/* Reads a journal or a replay, up to any damage. Fails, leaving nothing to free, if it is neither,
 * is from a newer release, or is damaged before the end of its opening. */
bool ls_recording_read(ls_recording *recording, ls_bytes file, ls_error *error);
/* The same, with a limit other than LS_MAX_RECORDED_FRAME_BYTES. */
bool ls_recording_read_within(ls_recording *recording, ls_bytes file, size_t max_frame_bytes,
                              ls_error *error);
void ls_recording_free(ls_recording *recording);

/* False if it is damaged, with the place in the file and in the match. */
bool ls_recording_is_whole(const ls_recording *recording, ls_error *error);

/* Whether it has every frame of a match that ended. */
static inline bool ls_recording_reaches_end(const ls_recording *recording)
{
    return recording->ended && recording->last_frame == recording->frame_count;
}

/* The last snapshot at or before `frame`, or NULL. */
const ls_recorded_snapshot *ls_recording_snapshot_before(const ls_recording *recording,
                                                         uint32_t frame);
/* Replaces `state` by the snapshot's bytes. False if they do not unpack. */
bool ls_recording_snapshot(const ls_recorded_snapshot *snapshot, ls_buffer *state);

/* A place among the frames. To resume a room: load its last snapshot, open a cursor after that
 * frame, and step through the rest; `baseline` is then the one to write the next frame from. */
typedef struct ls_cursor {
    ls_reader rest; /* the encoded frames after `baseline.number` */
    ls_baseline baseline;
    ls_frame_events events;
} ls_cursor;

/* The first frame that it gives is `after` + 1. */
void ls_cursor_open(ls_cursor *cursor, const ls_recording *recording, uint32_t after);
/* False after the last. `frame` is good until the next call. */
bool ls_cursor_next(ls_cursor *cursor, ls_frame *frame);

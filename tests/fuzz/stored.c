/* What was stored or sent whole: snapshots, saved progress, packs, journals and replays. */

#include "builtin/sim/builtin.h"
#include "fuzz/fuzz.h"
#include "replay/compaction.h"
#include "replay/journal.h"
#include "replay/playback.h"
#include "replay/record.h"
#include "replay/replay.h"
#include "support/test.h"
#include "testbed/testbed.h"
#include "worker/local.h"

/* A match of that world some way in, which is never played further. */
static const ls_match *played(uint32_t world)
{
    static ls_match *matches[4];
    if (!matches[world]) {
        matches[world] = fuzz_match(fuzz_shipped(), world);
        ck_assert_ptr_nonnull(matches[world]);
        fuzz_play(matches[world], 100 + 900 * world);
    }
    return matches[world];
}

static void load_snapshot(const ls_match *from, ls_bytes sound, ls_bytes edited)
{
    ls_differences differences;
    ls_buffer out = {0};
    ls_snapshot_compare(ls_builtin_game(), sound, edited, &differences);
    ck_assert((differences.count == 0) == ls_bytes_equal(sound, edited));
    ls_snapshot_json(&out, NULL, ls_builtin_game(), edited);
    ls_buffer_free(&out);

    ls_error error;
    ls_match *match = ls_match_create(fuzz_shipped(), ls_match_header(from), (ls_bytes){0}, &error);
    if (ls_match_load(match, ls_match_frame(from), edited))
        fuzz_play(match, 20);
    ls_match_destroy(match);
}

static void load_progress(const ls_match *from, ls_bytes edited)
{
    ls_header header = *ls_match_header(from);
    header.progress = ls_digest_of(edited);
    ls_error error;
    ls_match *match = ls_match_create(fuzz_shipped(), &header, edited, &error);
    if (match)
        fuzz_play(match, 20);
    ls_match_destroy(match);
}

void fuzz_snapshot(ls_reader in)
{
    uint8_t how = ls_read_u8(&in);
    const ls_match *from = played(how % 4);
    bool progress = how / 4 % 4 == 0;
    ls_buffer sound = {0}, edited = {0};
    if (progress)
        ls_match_persist(from, &sound);
    else
        ls_match_save(from, &sound);
    fuzz_edit(ls_buffer_bytes(&sound), &in, &edited);
    if (progress)
        load_progress(from, ls_buffer_bytes(&edited));
    else
        load_snapshot(from, ls_buffer_bytes(&sound), ls_buffer_bytes(&edited));
    ls_buffer_free(&sound);
    ls_buffer_free(&edited);
}

void fuzz_pack(ls_reader in)
{
    uint8_t world = ls_read_u8(&in);
    ls_buffer edited = {0};
    ls_error error;
    fuzz_edit(fuzz_shipped()->bytes, &in, &edited);
    ls_content *content = ls_content_open(ls_builtin_game(), ls_buffer_bytes(&edited), &error);
    ls_match *match = content ? fuzz_match(content, world) : NULL;
    if (match)
        fuzz_play(match, 40);
    ls_match_destroy(match);
    ls_content_release(content);
    ls_buffer_free(&edited);
}

static ls_buffer recorded_content;

/* The journal of a room that was still running, or its replay. */
static ls_bytes recorded(bool replay)
{
    static ls_buffer files[2];
    if (files[0].size == 0) {
        testbed *bed = bed_create(1, 2);
        bed->tick_hz = 10;
        bed->room_settings.snapshot_every = 20;
        bed_play(bed);
        ls_write(&files[0], bed->rooms[0].journal.data, bed->rooms[0].journal.size);
        bed_write_replay(&bed->rooms[0], &files[1]);
        ls_write(&recorded_content, bed->rooms[0].content.data, bed->rooms[0].content.size);
        bed_destroy(bed);
    }
    return ls_buffer_bytes(&files[replay]);
}

/* Makes each record's check right again, or no edit would get past it. */
static void mend_checks(ls_buffer *file, bool replay)
{
    ls_reader in = ls_reader_of(ls_buffer_bytes(file));
    ls_read_bytes(&in, LS_FILE_HEAD_BYTES);
    for (uint32_t frames = 0; in.left > 0;) {
        size_t offset = file->size - in.left;
        ls_record record = ls_record_read(&in);
        if (record.kind == LS_RECORD_NONE)
            return;
        uint64_t seed = replay ? offset : record.kind == LS_RECORD_FRAMES ? ++frames : 0;
        ls_store_u32(file->data + offset + record.checked.size,
                     (uint32_t)ls_hash(record.checked, seed));
    }
}

static ls_runner *open_runner(void *context, ls_room *room, bool alone)
{
    (void)context, (void)alone;
    return ls_local_runner_open(ls_room_info_of(room)->content);
}

static bool discard(void *context, ls_room *room, ls_bytes records)
{
    (void)context, (void)room, (void)records;
    return true;
}

static void ignore_snapshot(void *context, ls_room *room, uint32_t frame, ls_bytes state,
                            bool lasting)
{
    (void)context, (void)room, (void)frame, (void)state, (void)lasting;
}

static void ignore(void *context, const ls_notice *notice)
{
    (void)context, (void)notice;
}

static void resume(const ls_recording *recording, ls_content *content)
{
    ls_lobby_settings settings = {&toy_game, .connections = 1, .queue = {1, 1}};
    ls_lobby *lobby = ls_lobby_create(
        &settings, &(ls_lobby_host){.rooms = {open_runner, discard, ignore_snapshot, ignore}});
    ls_error error;
    ls_lobby_resume(lobby, recording, content, NULL, 0, &error);
    for (int tick = 0; tick < 100; tick++)
        ls_lobby_tick(lobby, ls_lobby_due_us(lobby));
    ls_lobby_destroy(lobby);
}

static void use_recording(const ls_recording *recording)
{
    ls_error error;
    ls_content *content = ls_content_open(&toy_game, recording->opening.content, &error);
    ls_playback playback;
    if (content && ls_playback_open(&playback, recording, content, &error)) {
        ls_verification verdict;
        if (ls_playback_verify(&playback, false, &verdict, &error))
            ls_playback_seek(&playback, recording->frame_count / 2, &error);
        ls_playback_close(&playback);
    }
    if (content && recording->is_journal && !recording->ended)
        resume(recording, content);
    ls_content_release(content);
}

/* A journal that compacts has the same frames, note and replay afterwards. */
static void compact(const ls_recording *journal, ls_bytes file, ls_bytes replay)
{
    ls_buffer compacted = {0}, replay_after = {0};
    ls_recording after;
    ls_error error;
    if (ls_journal_compact(journal, file, ls_buffer_sink(&compacted)) && !journal->damaged) {
        ck_assert(ls_recording_read(&after, ls_buffer_bytes(&compacted), &error));
        ck_assert(!after.damaged && ls_bytes_equal(after.note, journal->note));
        after.opening.content = journal->opening.content;
        ls_replay_write(&after, ls_buffer_sink(&replay_after));
        ck_assert(ls_bytes_equal(ls_buffer_bytes(&replay_after), replay));
        ls_recording_free(&after);
    }
    ls_buffer_free(&compacted);
    ls_buffer_free(&replay_after);
}

void fuzz_recording(ls_reader in)
{
    bool replay = ls_read_u8(&in) % 2;
    ls_buffer file = {0}, written = {0};
    fuzz_edit(recorded(replay), &in, &file);
    mend_checks(&file, replay);
    ls_journal_needs_content(ls_buffer_bytes(&file), &(ls_digest){0});

    ls_recording recording;
    ls_error error;
    if (ls_recording_read(&recording, ls_buffer_bytes(&file), &error)) {
        if (recording.opening.content_by_hash)
            recording.opening.content = ls_buffer_bytes(&recorded_content);
        use_recording(&recording);
        if (recording.is_journal) {
            ls_replay_write(&recording, ls_buffer_sink(&written));
            compact(&recording, ls_buffer_bytes(&file), ls_buffer_bytes(&written));
        }
        ls_recording_free(&recording);
    }
    ls_buffer_free(&file);
    ls_buffer_free(&written);
}

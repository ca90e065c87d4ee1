#include "replay/playback.h"

#include "game/rollback.h"

bool ls_playback_open(ls_playback *playback, const ls_recording *recording, ls_content *content,
                      ls_error *error)
{
    const ls_opening *opening = &recording->opening;
    *playback = (ls_playback){
        .recording = recording,
        .match = ls_match_create(content, &opening->header, opening->progress, error),
    };
    if (!playback->match)
        return false;
    ls_match_save(playback->match, &playback->start);
    ls_cursor_open(&playback->cursor, recording, 0);
    return true;
}

void ls_playback_close(ls_playback *playback)
{
    ls_match_destroy(playback->match);
    ls_buffer_free(&playback->start);
    playback->match = NULL;
}

bool ls_playback_step(ls_playback *playback)
{
    ls_frame frame;
    if (!ls_cursor_next(&playback->cursor, &frame))
        return false;
    ls_match_step(playback->match, &frame);
    return true;
}

/* With no snapshot, goes back to frame 0. */
static bool jump(ls_playback *playback, const ls_recorded_snapshot *snapshot, ls_error *error)
{
    uint32_t frame = snapshot ? snapshot->frame : 0;
    ls_buffer state = {0};
    bool ok = (!snapshot || ls_recording_snapshot(snapshot, &state)) &&
              ls_match_load(playback->match, frame,
                            ls_buffer_bytes(snapshot ? &state : &playback->start));
    ls_buffer_free(&state);
    ls_cursor_open(&playback->cursor, playback->recording, frame);
    return ok ||
           LS_FAIL(error, "the snapshot of frame %u is damaged, or of another build of the game",
                   frame);
}

bool ls_playback_seek(ls_playback *playback, uint32_t frame, ls_error *error)
{
    const ls_recording *recording = playback->recording;
    if (frame > recording->frame_count && !ls_recording_is_whole(recording, error))
        return false;
    if (frame > recording->frame_count)
        return LS_FAIL(error, "there is no frame %u; the last is %u", frame,
                       recording->frame_count);
    uint32_t now = ls_match_frame(playback->match);
    const ls_recorded_snapshot *snapshot = ls_recording_snapshot_before(recording, frame);
    if ((frame < now || (snapshot && snapshot->frame > now)) && !jump(playback, snapshot, error))
        return false;
    while (ls_match_frame(playback->match) < frame)
        ls_playback_step(playback);
    return true;
}

typedef struct verifier {
    ls_playback *playback;
    ls_verification *verdict;
    ls_error *error;
    size_t checksum, snapshot; /* the next of each */
    ls_buffer ours, theirs;
    ls_buffer loaded;      /* into the twin */
    ls_cursor again;       /* for its second run */
    ls_match *twin;        /* knows only what a snapshot has told it */
    uint32_t loaded_frame; /* of that snapshot */
    uint32_t reload_every, depth;
    ls_rollback rollback;
} verifier;

static ls_bytes save_into(const ls_match *match, ls_buffer *state)
{
    ls_buffer_clear(state);
    ls_match_save(match, state);
    return ls_buffer_bytes(state);
}

static bool same_state(verifier *v, ls_bytes expected, ls_bytes got)
{
    if (ls_bytes_equal(expected, got))
        return true;
    ls_snapshot_compare(ls_match_game(v->playback->match), expected, got, &v->verdict->fields);
    v->verdict->fields_frame = ls_match_frame(v->playback->match);
    return false;
}

static bool agrees_with_snapshot(verifier *v, const ls_recorded_snapshot *snapshot)
{
    return ls_recording_snapshot(snapshot, &v->theirs) &&
           same_state(v, ls_buffer_bytes(&v->theirs), save_into(v->playback->match, &v->ours));
}

/* Compares the present state with whatever was recorded of it. */
static bool check(verifier *v)
{
    const ls_recording *recording = v->playback->recording;
    uint32_t frame = ls_match_frame(v->playback->match), checks = 0;
    if (v->checksum < recording->checksum_count &&
        recording->checksums[v->checksum].frame == frame) {
        uint64_t recorded = recording->checksums[v->checksum++].value;
        uint64_t ours = ls_match_checksum(v->playback->match);
        if (ours != recorded)
            return LS_FAIL(v->error, "frame %u has checksum %s, but %s was recorded", frame,
                           ls_hex64(ours).text, ls_hex64(recorded).text);
        checks++;
    }
    if (v->snapshot < recording->snapshot_count &&
        recording->snapshots[v->snapshot].frame == frame) {
        if (!agrees_with_snapshot(v, &recording->snapshots[v->snapshot++]))
            return LS_FAIL(v->error, "frame %u differs from its recorded snapshot", frame);
        checks++;
    }
    if (checks > 0)
        v->verdict->good_frame = frame;
    v->verdict->checks += checks;
    return true;
}

static bool load_twin(verifier *v, ls_bytes state)
{
    return ls_match_load(v->twin, v->loaded_frame, state) ||
           LS_FAIL(v->error, "the game refuses its own snapshot of frame %u", v->loaded_frame);
}

static bool start_twin(verifier *v)
{
    const ls_match *match = v->playback->match;
    v->loaded_frame = ls_match_frame(match);
    v->twin = ls_match_create(ls_match_content(match), ls_match_header(match),
                              ls_match_progress(match), v->error);
    return v->twin && load_twin(v, save_into(match, &v->loaded));
}

static bool is_twin_alike(verifier *v, const char *fault)
{
    ls_match *match = v->playback->match;
    return (same_state(v, save_into(match, &v->ours), save_into(v->twin, &v->theirs)) &&
            ls_match_checksum(match) == ls_match_checksum(v->twin)) ||
           LS_FAIL(v->error, "frame %u comes out differently after saving and loading frame %u: %s",
                   ls_match_frame(match), v->loaded_frame, fault);
}

/* A client that is repaired loads into the match that it has played, except at frame 0. */
static bool run_twin_again(verifier *v)
{
    if (v->loaded_frame == 0)
        return true;
    if (!load_twin(v, ls_buffer_bytes(&v->loaded)))
        return false;
    ls_frame frame;
    while (ls_match_frame(v->twin) < ls_match_frame(v->playback->match) &&
           ls_cursor_next(&v->again, &frame))
        if (frame.number > v->loaded_frame)
            ls_match_step(v->twin, &frame);
    return is_twin_alike(v, "the game's load leaves something of the match before it");
}

static bool end_twin(verifier *v)
{
    bool alike = is_twin_alike(v, "the game's snapshot misses some state") && run_twin_again(v);
    ls_match_destroy(v->twin);
    v->twin = NULL;
    return alike;
}

static bool step_with_twin(verifier *v, const ls_frame *frame)
{
    if (!v->twin && !start_twin(v))
        return false;
    ls_match_step(v->playback->match, frame);
    ls_match_step(v->twin, frame);
    bool ends = frame->number % v->reload_every == 0 ||
                frame->number == v->playback->recording->frame_count;
    return !ends || end_twin(v);
}

static bool step_with_rollback(verifier *v, const ls_frame *frame)
{
    ls_rollback *rollback = &v->rollback;
    ls_frame guess = *frame;
    for (uint32_t i = 0; i < v->depth && !rollback->refused; i++, guess.number++) {
        ls_rollback_predict(rollback, &guess);
        if (rollback->refused)
            break;
        if (i == 0)
            save_into(ls_rollback_predicted(rollback), &v->theirs);
        if (ls_match_over(ls_rollback_predicted(rollback)))
            break;
        guess.event_count = 0;
    }
    ls_rollback_rewind(rollback);
    ls_rollback_confirm(rollback, frame);
    if (rollback->refused)
        return LS_FAIL(v->error, "%s", rollback->error.text);
    const ls_game *game = ls_match_game(v->playback->match);
    return same_state(v, save_into(v->playback->match, &v->ours), ls_buffer_bytes(&v->theirs)) ||
           LS_FAIL(v->error,
                   "frame %u comes out differently after a rollback: the game's %s misses some "
                   "state, or its step keeps some elsewhere",
                   frame->number, game->copy && !game->uses_globals ? "copy" : "save or load");
}

/* A checksum names no field, but the next snapshot does. */
static void find_fields(verifier *v)
{
    const ls_recording *recording = v->playback->recording;
    if (v->verdict->fields.count > 0 || v->snapshot == recording->snapshot_count)
        return;
    const ls_recorded_snapshot *snapshot = &recording->snapshots[v->snapshot];
    while (ls_match_frame(v->playback->match) < snapshot->frame && ls_playback_step(v->playback))
        continue;
    if (ls_match_frame(v->playback->match) == snapshot->frame)
        agrees_with_snapshot(v, snapshot);
}

static bool verify(verifier *v)
{
    ls_playback *playback = v->playback;
    ls_verification *verdict = v->verdict;
    *verdict = (ls_verification){0};
    ls_cursor_open(&v->again, playback->recording, 0);
    ls_rollback_start(&v->rollback, playback->match);
    ls_frame frame;
    bool ok = check(v);
    while (ok && ls_cursor_next(&playback->cursor, &frame)) {
        if (v->reload_every > 0)
            ok = step_with_twin(v, &frame);
        else if (v->depth > 0)
            ok = step_with_rollback(v, &frame);
        else
            ls_match_step(playback->match, &frame);
        ok = ok && check(v);
    }
    /* With globals, it is the match itself that has refused a snapshot, and can only be closed. */
    bool usable = !v->rollback.refused;
    verdict->frames = ls_match_frame(playback->match);
    verdict->checksum = usable ? ls_match_checksum(playback->match) : 0;
    if (!ok) {
        verdict->diverged = true;
        verdict->bad_frame = verdict->frames;
    }
    if (!ok && usable)
        find_fields(v);
    ls_rollback_start(&v->rollback, NULL);
    ls_match_destroy(v->twin);
    ls_buffer_free(&v->loaded);
    ls_buffer_free(&v->ours);
    ls_buffer_free(&v->theirs);
    return ok && ls_recording_is_whole(playback->recording, v->error);
}

bool ls_playback_verify(ls_playback *playback, uint32_t reload_every, ls_verification *verdict,
                        ls_error *error)
{
    return verify(&(verifier){playback, verdict, error, .reload_every = reload_every});
}

bool ls_playback_verify_rollback(ls_playback *playback, uint32_t depth, ls_verification *verdict,
                                 ls_error *error)
{
    return verify(&(verifier){playback, verdict, error, .depth = depth});
}

/* The game guesses the pose after the inputs that are on their way, and after one more of what is
 * held now. What is shown moves at the speed between those two, so it answers at once, and is drawn
 * gently towards the point between them, so a wrong guess never makes it jump. */
#include <string.h>

#include "base/memory.h"
#include "session/internal.h"

enum {
    EASE_US = 100000,
    /* Further off than this is no wrong guess but a move of the game's own, such as a respawn. */
    TELEPORT = 8 << 16,
};

typedef struct motion {
    int64_t period_us;
    int64_t into_us;    /* how much of this input's frame has passed */
    int64_t elapsed_us; /* since the last update */
} motion;

static int32_t follow(int32_t shown, int32_t from, int32_t to, const motion *by)
{
    int64_t stride = (int64_t)to - from;
    int64_t target = from + stride * by->into_us / by->period_us;
    int64_t moved = shown + stride * by->elapsed_us / by->period_us;
    int64_t eased = moved + (target - moved) * by->elapsed_us / EASE_US;
    return (int32_t)LS_CLAMP(eased, INT32_MIN, INT32_MAX);
}

static bool is_far(const ls_pose *a, const ls_pose *b)
{
    return llabs((int64_t)a->x - b->x) > TELEPORT || llabs((int64_t)a->y - b->y) > TELEPORT ||
           llabs((int64_t)a->z - b->z) > TELEPORT;
}

/* The poses before and after the input that is next to be sampled. */
static bool guess(ls_client_session *session, ls_pose *from, ls_pose *to)
{
    const ls_game *game = session->config.game;
    const ls_match *match = ls_rollback_predicted(&session->rollback);
    uint32_t delay = ls_client_session_rolls_back(session) ? session->config.input_delay_frames : 0;
    uint32_t next = session->inputs.next - LS_MIN(session->inputs.next, delay);
    uint32_t stride = session->welcome.header.limits.input_words;
    uint32_t words[(LS_INPUT_REACH + 1) * LS_MAX_INPUT_WORDS], count = 0;
    for (uint32_t frame = ls_match_frame(match) + 1; frame < next && count < LS_INPUT_REACH;
         frame++, count++) {
        const ls_input *input = ls_inputs_find(session, frame);
        for (uint32_t i = 0; i < stride; i++)
            words[count * stride + i] = input ? input->words[i] : 0;
    }
    const ls_input *delayed = delay > 0 ? ls_inputs_find(session, next) : NULL;
    if (delayed)
        memcpy(words + count * stride, delayed->words, stride * sizeof *words);
    else
        ls_inputs_peek(session, words + count * stride);

    bool moving = session->stage == LS_CLIENT_STAGE_RUNNING && !session->playout.held &&
                  session->inputs.due_us != UINT64_MAX;
    const void *state = ls_match_state(match);
    return game->predict(state, session->welcome.seat, words, count, from) &&
           game->predict(state, session->welcome.seat, words, count + moving, to);
}

void ls_pose_update(ls_client_session *session, uint64_t now_us)
{
    ls_eased_pose *pose = &session->pose;
    ls_pose from = {0}, to = {0};
    bool was_known = pose->known;
    pose->known = session->has_run && session->config.game->predict && !session->config.sample &&
                  ls_client_session_has_seat(session) && guess(session, &from, &to);
    if (!pose->known)
        return;

    ls_pose shown = was_known && !is_far(&pose->shown, &from) ? pose->shown : from;
    uint64_t period_us = (uint64_t)session->clock.period_us;
    motion by = {
        .period_us = (int64_t)period_us,
        .into_us = (int64_t)(period_us - LS_MIN(session->inputs.due_us - now_us, period_us)),
        .elapsed_us = was_known ? (int64_t)LS_MIN(now_us - pose->at_us, (uint64_t)EASE_US) : 0,
    };
    pose->shown = to;
    pose->shown.x = follow(shown.x, from.x, to.x, &by);
    pose->shown.y = follow(shown.y, from.y, to.y, &by);
    pose->shown.z = follow(shown.z, from.z, to.z, &by);
    pose->at_us = now_us;
}

bool ls_client_session_pose(const ls_client_session *session, ls_pose *pose)
{
    if (session->pose.known)
        *pose = session->pose.shown;
    return session->pose.known;
}

#include "replay/rehearsal.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/random.h"
#include "base/text.h"
#include "replay/journal.h"

enum { LEAVE_FRAME = 200, RETURN_FRAME = 230, LATE_ONE_IN = 500 };

typedef struct stage {
    const ls_rehearsal *plan;
    ls_opening opening;
    ls_match *match;
    ls_baseline baseline;
    ls_bot_memory bots[LS_MAX_SEATS];
    ls_random random;
    ls_buffer scratch;
} stage;

/* Gives the count: 0 or 1. The players come one a frame. */
static uint32_t next_event(const stage *s, uint32_t number, ls_event *event)
{
    uint32_t seat = LS_MIN(number, s->plan->seats) - 1;
    if (number == LEAVE_FRAME)
        *event = (ls_event){LS_EVENT_LEAVE, seat};
    else
        *event = (ls_event){LS_EVENT_JOIN, seat, ls_bytes_of_text(s->opening.roster[seat])};
    return number <= s->plan->seats || number == LEAVE_FRAME || number == RETURN_FRAME;
}

static void play_frame(stage *s, ls_buffer *journal)
{
    uint32_t inputs[LS_MAX_FRAME_WORDS] = {0}, number = s->baseline.number + 1;
    bool filled[LS_MAX_SEATS] = {0};
    for (uint32_t seat = 0; seat < s->plan->seats && !s->plan->idle; seat++) {
        filled[seat] = ls_random_below(&s->random, LATE_ONE_IN) == 0;
        if (!filled[seat])
            ls_match_bot_input(s->match, seat, &s->bots[seat],
                               &inputs[seat * s->baseline.limits.input_words]);
    }
    ls_event event;
    ls_frame frame = {number, s->plan->seats, inputs,
                      filled, &event,         next_event(s, number, &event)};
    ls_buffer_clear(&s->scratch);
    ls_frame_write(&s->scratch, &s->baseline, &frame);
    ls_journal_frame(journal, number, ls_buffer_bytes(&s->scratch));
    ls_match_step(s->match, &frame);

    if (number == s->plan->cheat_frame)
        ls_match_cheat(s->match, 0);
    if (s->plan->checksum_every && number % s->plan->checksum_every == 0)
        ls_journal_checksum(journal, number, ls_match_checksum(s->match));
    if (s->plan->snapshot_every && number % s->plan->snapshot_every == 0) {
        ls_buffer_clear(&s->scratch);
        ls_match_save(s->match, &s->scratch);
        ls_journal_snapshot(journal, number, ls_buffer_bytes(&s->scratch), true);
    }
}

static void set_stage(stage *s, ls_content *content)
{
    ls_header *header = &s->opening.header;
    *header = ls_match_header_for(content, (ls_bytes){0});
    header->seats = s->plan->seats;
    s->baseline = ls_baseline_of(header);
    header->seed = s->plan->seed;
    ls_text_copy(header->world, sizeof header->world, s->plan->world);
    if (s->plan->relayed)
        ls_text_copy(header->game, sizeof header->game, "relay");
    else
        s->opening.content = content->bytes;
    for (uint32_t seat = 0; seat < header->seats; seat++) {
        snprintf(s->opening.roster[seat], sizeof s->opening.roster[seat], "bot-%u", seat);
        s->bots[seat].seed = ls_random_u64(&s->random);
    }
}

bool ls_rehearse(const ls_rehearsal *rehearsal, ls_content *content, ls_buffer *journal,
                 ls_error *error)
{
    stage s = {rehearsal, {"rehearsal"}, .random = ls_random_seeded(rehearsal->seed)};
    set_stage(&s, content);
    s.match = ls_match_create(content, &s.opening.header, (ls_bytes){0}, error);
    if (!s.match)
        return false;
    ls_journal_start(journal, &s.opening);
    while (s.baseline.number < rehearsal->frames && !ls_match_over(s.match))
        play_frame(&s, journal);
    ls_journal_checksum(journal, s.baseline.number, ls_match_checksum(s.match));
    ls_buffer_clear(&s.scratch);
    ls_match_result(s.match, &s.scratch);
    ls_journal_end(journal, ls_buffer_bytes(&s.scratch));
    ls_buffer_free(&s.scratch);
    ls_match_destroy(s.match);
    return true;
}

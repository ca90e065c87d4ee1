#include "session/clock.h"

#include <lockstep/client.h>

#include "base/memory.h"

enum {
    /* Covers times that are rounded to milliseconds, and a server that reads its socket in batches.
     */
    MARGIN_US = 5000,
    SETTLED_SAMPLES = 8,
    ENVELOPE_MEMORY = 128,
    LOSS_MEMORY = 256,
    /* An input is sent often enough before its frame that only this many in a million miss it. */
    TOLERATED_PPM = 600,
    MAX_SPARE_FRAMES = 4,
    /* A link is taken to lose a little until it has had this many datagrams to show otherwise. */
    SAMPLES_TO_TRUST = 90,
};

/* One stall is no reason to lag for long after, so a sample lifts the peak by a period at most. */
static void observe(ls_envelope *envelope, int64_t sample_us, int64_t period_us)
{
    envelope->samples = LS_MIN(envelope->samples + 1, (uint32_t)ENVELOPE_MEMORY);
    int64_t rise_us = sample_us - envelope->peak_us;
    if (envelope->samples > 1 && rise_us > 0)
        envelope->peak_us += LS_MIN(rise_us, period_us);
    else
        envelope->peak_us += rise_us / envelope->samples;
}

/* Counts one datagram that came and `lost` that did not. One that was only overtaken is first
 * counted, and then taken back. */
static void count_loss(ls_loss *loss, int32_t lost)
{
    loss->samples = LS_MIN(loss->samples + 1, (uint32_t)LOSS_MEMORY);
    int32_t weight = (int32_t)LS_MAX(loss->samples, 32u);
    /* An outage is one event: no lead would have bridged it. */
    int32_t change = LS_CLAMP(lost, -MAX_SPARE_FRAMES, MAX_SPARE_FRAMES) * 1000000 - loss->ppm;
    loss->ppm = LS_CLAMP(loss->ppm + change / weight, 0, 1000000);
}

static void count_missed(ls_loss *loss, uint8_t missed)
{
    count_loss(loss, (int8_t)(uint8_t)(missed - loss->missed));
    loss->missed = missed;
}

/* How many repeats it takes for all but the tolerated few to get through. */
static int64_t spare_frames(const ls_loss *loss)
{
    int64_t spare = 0;
    for (int64_t ppm = loss->ppm; ppm > TOLERATED_PPM && spare < MAX_SPARE_FRAMES; spare++)
        ppm = ppm * loss->ppm / 1000000;
    return spare;
}

void ls_clock_init(ls_clock *clock, uint32_t tick_hz)
{
    *clock = (ls_clock){.period_us = 1000000 / tick_hz};
}

/* The whole number of milliseconds that has these low bits and is nearest to `near_us`. */
static int64_t widen_us(uint16_t low_ms, int64_t near_us)
{
    int64_t near_ms = near_us / 1000;
    return (near_ms + (int16_t)(uint16_t)(low_ms - (uint64_t)near_ms)) * 1000;
}

void ls_clock_hear(ls_clock *clock, const ls_downlink *downlink, uint8_t missed, uint64_t now_us)
{
    clock->due_us = widen_us(downlink->due_ms, clock->heard ? clock->due_us : (int64_t)now_us);
    clock->head = downlink->head;
    clock->fresh_delay_us = (int64_t)now_us - (clock->due_us - clock->period_us);
    if (!clock->heard)
        observe(&clock->down, clock->fresh_delay_us, clock->period_us);
    clock->heard = clock->fresh = true;
    count_missed(&clock->down_loss, missed);
    if (!downlink->timed)
        return;

    int64_t transit_us = widen_us(downlink->transit_ms, -clock->fresh_delay_us);
    observe(&clock->up, transit_us, clock->period_us);
    count_missed(&clock->up_loss, downlink->missed);
    int64_t change_us = transit_us + clock->fresh_delay_us - clock->round_trip_us;
    clock->round_trip_us +=
        clock->up.samples == 1 ? change_us : LS_MIN(change_us, clock->period_us) / 8;
}

void ls_clock_update(ls_clock *clock)
{
    if (clock->fresh)
        observe(&clock->down, clock->fresh_delay_us, clock->period_us);
    clock->fresh = false;
}

void ls_clock_note_late_call(ls_clock *clock, uint64_t late_us)
{
    /* A longer wait is a freeze, and says nothing of how often the engine calls. */
    if (late_us <= 2 * (uint64_t)clock->period_us)
        observe(&clock->caller, (int64_t)late_us, clock->period_us);
}

void ls_clock_note_fill(ls_clock *clock)
{
    count_loss(&clock->up_loss, 1);
}

bool ls_clock_is_set(const ls_clock *clock)
{
    return clock->up.samples > 0;
}

bool ls_clock_is_settled(const ls_clock *clock)
{
    return clock->up.samples >= SETTLED_SAMPLES;
}

static int64_t made_us(const ls_clock *clock, uint32_t frame)
{
    return clock->due_us + ((int64_t)frame - clock->head - 1) * clock->period_us;
}

int64_t ls_clock_send_us(const ls_clock *clock, uint32_t frame)
{
    int64_t spare = spare_frames(&clock->up_loss);
    if (clock->up_loss.samples < SAMPLES_TO_TRUST)
        spare = LS_MAX(LS_MAX(spare, spare_frames(&clock->down_loss)), 1);
    return made_us(clock, frame) - clock->up.peak_us - clock->caller.peak_us - MARGIN_US -
           spare * clock->period_us;
}

int64_t ls_clock_play_us(const ls_clock *clock, uint32_t frame, int32_t buffer_frames)
{
    if (buffer_frames == LS_BUFFER_OFF)
        return 0;
    /* A late frame is only a stutter, where a late input is lost, so this side spares one less. */
    int64_t frames = buffer_frames != LS_BUFFER_ADAPTIVE
                         ? buffer_frames
                         : LS_MAX(spare_frames(&clock->down_loss) - 1, 0);
    return made_us(clock, frame) + clock->down.peak_us + frames * clock->period_us;
}

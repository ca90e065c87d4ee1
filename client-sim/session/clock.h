/* Works out when to send each input and when to run each frame.
 *
 * Every downlink says when the next frame is due by the server's clock, and how long the last
 * uplink took, plus the unknown gap between the two clocks. That gap cancels: due less transit is
 * the last moment to send, by our own clock. So there is no feedback loop to settle, and a pause or
 * a slip of the server is followed at once. */
#pragma once

#include "wire/datagrams.h"

/* Follows the top of a noisy series: up at once, down slowly. */
typedef struct ls_envelope {
    int64_t peak_us;
    uint32_t samples;
} ls_envelope;

typedef struct ls_loss {
    int32_t ppm;
    uint32_t samples;
    uint8_t missed; /* the running count, as last seen */
} ls_loss;

typedef struct ls_clock {
    int64_t period_us;
    uint32_t head;
    int64_t due_us; /* of the frame after `head`, by the server's clock */
    bool heard;
    bool fresh; /* a downlink has come since the last ls_clock_update */
    int64_t fresh_delay_us;
    int64_t round_trip_us;
    ls_envelope up, down; /* transit, with the gap between the clocks */
    ls_envelope caller;   /* how late the engine comes for an input that is due */
    ls_loss up_loss, down_loss;
} ls_clock;

void ls_clock_init(ls_clock *clock, uint32_t tick_hz);

/* Takes the newest downlink. `missed` counts those that did not come. */
void ls_clock_hear(ls_clock *clock, const ls_downlink *downlink, uint8_t missed, uint64_t now_us);
/* Call it after each batch of downlinks, so that those which sat in a socket count only once. */
void ls_clock_update(ls_clock *clock);
void ls_clock_note_late_call(ls_clock *clock, uint64_t late_us);
/* An input was filled in after one that was not. */
void ls_clock_note_fill(ls_clock *clock);

/* Whether there has been an answer to time an input by, and whether enough to start a match on. */
bool ls_clock_is_set(const ls_clock *clock);
bool ls_clock_is_settled(const ls_clock *clock);

int64_t ls_clock_send_us(const ls_clock *clock, uint32_t frame);
/* `buffer_frames` is as in ls_client_config. */
int64_t ls_clock_play_us(const ls_clock *clock, uint32_t frame, int32_t buffer_frames);

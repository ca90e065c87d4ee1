/* Measures a server in another process, the same way whichever server it is: its CPU time on all
 * threads, against the frames that its players got.
 *
 * A frame is on time if it comes within one period of when it is due. That is reckoned from the
 * player's earliest frame, at a steady rate. One that never comes is not on time. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum { LS_METER_HZ = 30, LS_METER_ROOM_SIZE = 10 };

typedef struct ls_meter {
    uint32_t players;
    int64_t *origins_us; /* for each player, when frame 0 would have come */
    int64_t from_us, until_us;
    uint64_t frames, on_time;
} ls_meter;

typedef struct ls_measurement {
    double cpu_us; /* for each player and frame */
    double on_time_percent;
} ls_measurement;

void ls_meter_open(ls_meter *meter, uint32_t players);
void ls_meter_close(ls_meter *meter);
void ls_meter_frame(ls_meter *meter, uint32_t player, uint32_t frame);

/* Keeps the players going for that long. */
typedef bool ls_meter_run_for(void *context, uint32_t time_ms, ls_error *error);

/* Call it once everyone is playing. It lets them settle for a second first. */
bool ls_meter_read(ls_meter *meter, pid_t server, uint32_t seconds, ls_meter_run_for *run_for,
                   void *context, ls_measurement *measurement, ls_error *error);

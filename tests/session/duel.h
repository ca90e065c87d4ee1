/* A testbed whose first client rolls back, in a toy game that tells what is asked of it. */
#pragma once

#include "testbed/internal.h"

enum { PERIOD_US = 16667, MAX_CUES = 1 << 15 };

/* What the first client's game and callbacks have seen. */
extern struct duel_seen {
    uint32_t matches, most_matches, steps, loads, copies;
    uint64_t clock_us, step_us, save_us, load_us;
    uint8_t stages[MAX_CUES]; /* by id: a bit for each */
    uint32_t counts[3], plain_cues;
    uint32_t commands, misplaced; /* given; and run when another was next */
    uint32_t allocations;
    bool predicting;
} seen;

typedef enum kind { BY_SNAPSHOT, BY_COPY, WITH_GLOBALS, KINDS } kind;

/* Everyone hears every press. Whose it was is the subject. */
bool watched_cue(const void *match, uint32_t index, ls_cue *found);
void on_predicted_cue(void *context, const ls_cue *given, uint32_t id, uint32_t stage);
ls_game watched_game(kind how);
/* At 60 Hz. The first client rolls back, draws at 60 Hz, is 100 ms away, and holds what it is told.
 */
testbed *create_duel(uint64_t seed, const ls_game *game, uint32_t players);
/* Runs until just after the client's next update. */
void draw(bed_client *client);
const toy_player *predicted_player(const bed_client *client);
uint32_t predicted_frame(const bed_client *client);
/* Each is its own number. */
bool give_command(bed_client *player);
/* How many drawn frames it takes for a press to show, counting the one that does. */
uint32_t press(bed_client *player);

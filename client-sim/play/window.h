/* The window: plays, spectates or replays any game that has a `view`. */
#pragma once

#include "play/feed.h"

/* Shows a feed that has been started, until the user leaves or the process gets SIGINT or SIGTERM.
 * `hosting` is shown while players are awaited, and may be NULL. False, with the reason, if no
 * window opens or the feed ended in failure. */
bool ls_window_run(ls_feed *feed, const char *hosting, ls_error *error);

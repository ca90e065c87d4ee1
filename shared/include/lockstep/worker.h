/* Makes a program into a game that `--game` takes. It is in liblockstep on Linux, and by itself in
 * liblockstep-worker.
 *
 * A game in a shared library needs none of this. It is the way in for one that needs a process of
 * its own making, such as a game in C#, JavaScript, Rust or Go. */
#ifndef LOCKSTEP_WORKER_H
#define LOCKSTEP_WORKER_H

#include <lockstep/game.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Runs `game`'s matches, on this thread, for the server or tool that started the program. Call it
 * from `main`, and exit with what it gives: 0 once there is no more to run, 1 if the game is no
 * good, and 2 if Lockstep did not start the program. It says why on stderr. */
LS_EXPORT int ls_worker_main(const ls_game *game);

#ifdef __cplusplus
}
#endif

#endif

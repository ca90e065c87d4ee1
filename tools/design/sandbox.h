/* An offline room: a match, its players' buttons and a console. It moves only
 * when a command says so, and does no I/O. */
#pragma once

#include "command/console.h"
#include "game/match.h"

typedef struct ls_sandbox ls_sandbox;

/* Takes over a match at frame 0, and runs the first frame, in which every seat is taken; or,
 * for a studio's game, as many frames as those joins fill. */
ls_sandbox *ls_sandbox_create(ls_match *match);
void ls_sandbox_destroy(ls_sandbox *sandbox);

const ls_match *ls_sandbox_match(const ls_sandbox *sandbox);
/* Goes on in another match of as many seats, at frame 0, with the same players and held buttons. */
void ls_sandbox_replace_match(ls_sandbox *sandbox, ls_match *match);

/* Runs one console line, and gives `answer->ok`. */
bool ls_sandbox_run(ls_sandbox *sandbox, ls_bytes line, ls_answer *answer);

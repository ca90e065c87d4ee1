/* The console: turns a typed line into a call of one command, and that into an answer. It does no
 * I/O, so stdin, RCON, HTTP and the sandbox all go through it and behave alike.
 *
 * The commands are `help`, the host's own rows, and the rows of its game. Names match in any case,
 * and the longest wins; arguments reach a command as they were typed, already counted against its
 * usage. words.h says how a line is split. */
#pragma once

#include "base/options.h"
#include "game/match.h"

/* One use of a host's command. */
typedef struct ls_call {
    void *host;
    uint32_t argc;
    const char *const *argv; /* the words after the command's name */
    ls_buffer *text;         /* for a person: any bytes, with or without a last line feed */
    ls_buffer *json;         /* for a program: an open object, to add members to with json.h */
} ls_call;

typedef struct ls_command {
    const char *name;  /* one or more words */
    const char *alias; /* or NULL */
    const char *usage; /* "X [Y]", "BUTTON..." or "[BUTTON]..."; "" for no arguments */
    const char *help;
    bool (*run)(const ls_call *call);
} ls_command;

/* Makes the cause and the way out the whole answer, and gives false. */
LS_PRINTF(2) bool ls_call_fail(const ls_call *call, const char *format, ...);

/* Reads `argv[index]` as a whole number, or fails the call. `what` is its word in the usage. */
bool ls_call_integer(const ls_call *call, uint32_t index, const char *what, int64_t min,
                     int64_t max, int64_t *value);

/* Makes what a game's command wrote, and whether it was `ok`, the answer. Fails the call too if its
 * JSON is no object, or its event is over LS_MAX_EVENT_BYTES. After a success, the host puts any
 * event into the match's next frame. */
bool ls_call_adopt(const ls_call *call, bool ok, ls_command_output *output);

/* Holds no state of its own, so a host may make one for each line. */
typedef struct ls_console {
    void *host; /* reaches every callback as `call->host` */
    const ls_command *commands;
    size_t command_count;

    const ls_game *game; /* or NULL, and then the callback is not needed */
    /* Runs the game's command number `index` for the selected match and seat, by way of
     * `ls_match_command` and `ls_call_adopt`, or fails the call. */
    bool (*run_game)(const ls_call *call, uint32_t index);
} ls_console;

/* Zero it once; it can then take one answer after another. */
typedef struct ls_answer {
    bool ok;
    bool blank;     /* the line held no command: a script prints nothing for it */
    ls_buffer text; /* whole lines that are safe in a terminal, or nothing; the error if not `ok` */
    ls_buffer json; /* one object and a line feed: "ok", then "error", or "text" and the rest */
} ls_answer;

void ls_answer_free(ls_answer *answer);

/* What to tell a person about an answer that is only an empty list, and so has no text; else "".
 * It is no part of the answer, since scripts take each line of a list's text for a row. */
const char *ls_answer_remark(ls_bytes json);
/* Appends what a person is shown: the text, or the error marked as one, or that remark. */
void ls_answer_print(const ls_answer *answer, ls_buffer *out);

/* Makes the answer of `run`, called with no arguments: for one that comes after its line. */
void ls_answer_with(ls_answer *answer, bool (*run)(const ls_call *call), void *host);

/* Runs one line, of any bytes and any length, and gives `answer->ok`. */
bool ls_console_run(const ls_console *console, ls_bytes line, ls_answer *answer);

/* Adds the names and aliases that begin with `typed`, each whole: "sh pl" gives nothing, and
 * "SHOW  pl" gives "show player". An editor without a console of its own gets the same names from
 * the JSON of `help`: "commands": [{"name", "alias", "usage", "help"}]. */
void ls_console_complete(const ls_console *console, const char *typed, ls_words *names);

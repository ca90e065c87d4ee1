/* The interface between Lockstep and a game.
 *
 * A game is a pure function: the same setup and the same frames give the same state, on every
 * machine. Fill in an `ls_game` and the server referees it, clients run it and replays verify it.
 * Only the first block of that struct is required; leave the rest zero until you want it.
 *
 * Lockstep calls a match from one thread at a time, but other matches and `open_content` may run
 * on other threads meanwhile, unless the game sets `uses_globals`. Unless a comment says otherwise,
 * a pointer that it passes is good only during the call.
 *
 * A game built against this header works with every later release. `ls_game` may gain members at
 * its end, and so may `ls_setup`, `ls_frame`, `ls_game_call` and `ls_cue`, which Lockstep
 * allocates; those four only with a higher LS_GAME_INTERFACE. No other struct ever changes. */
#ifndef LOCKSTEP_GAME_H
#define LOCKSTEP_GAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LS_GAME_INTERFACE 2   /* the version of this header; games of version 1 still run */
#define LS_MAX_SEATS 128      /* players in one match */
#define LS_NO_SEAT UINT32_MAX /* in place of a seat: no one, or everyone */

#define LS_MAX_INPUT_WORDS 16         /* the most that `input_words` may be */
#define LS_MAX_COMMAND_BYTES 16384    /* the most that `max_command_bytes` may be */
#define LS_MAX_OPTIONS_BYTES 16384    /* of `ls_setup.options` */
#define LS_MAX_PLAYER_DATA_BYTES 1024 /* of an LS_EVENT_PLAYER_DATA */

#ifdef _WIN32
#define LS_EXPORT __declspec(dllexport)
#else
#define LS_EXPORT __attribute__((visibility("default")))
#endif

/* Bytes that belong to someone else. */
typedef struct ls_bytes {
    const uint8_t *data; /* may be NULL if there are none */
    size_t size;         /* how many */
} ls_bytes;

/* Where a game writes bytes or text, in as many pieces as it likes. */
typedef struct ls_sink {
    void (*write)(void *context, const void *data, size_t size); /* appends a copy */
    void *context;                                               /* pass it to `write` */
} ls_sink;

/* What a match starts from. All that it points to outlives the match. */
typedef struct ls_setup {
    uint64_t seed;      /* the only source of randomness */
    uint32_t seats;     /* 1 to LS_MAX_SEATS, all empty until an LS_EVENT_JOIN */
    uint32_t tick_hz;   /* frames a second */
    uint32_t rules;     /* the version to play by; an old replay asks for an old one */
    const char *world;  /* which level or mode to play, in the game's own words */
    ls_bytes content;   /* the server's --content, the same for everyone; may be empty */
    const void *opened; /* what `open_content` made of `content`, or NULL; only read it */
    ls_bytes progress;  /* what `persist` wrote in an earlier match; empty for a fresh start */

    /* Since interface 2. What the backend ordered: the mode, the map's settings, the teams. UTF-8,
     * and "" if it gave none. */
    const char *options;
} ls_setup;

typedef enum ls_event_kind {
    LS_EVENT_JOIN = 1,    /* a player takes the seat, or returns to it; `data` is their name */
    LS_EVENT_LEAVE = 2,   /* they are gone from it */
    LS_EVENT_COMMAND = 3, /* bytes from that player, unchecked: chat, a build order */
    LS_EVENT_ADMIN = 4,   /* what an `ls_game_command` wrote to `event` */
    /* Since interface 2. What the backend vouches for about a player, such as their deck, as UTF-8.
     * It comes once, straight after their first LS_EVENT_JOIN, and only if there is any. */
    LS_EVENT_PLAYER_DATA = 5,
} ls_event_kind;

/* The size of an event's data, but for player data and a game that sets `max_command_bytes`. */
#define LS_MAX_EVENT_BYTES 128

/* Something that happens in a frame, besides the inputs. */
typedef struct ls_event {
    uint32_t kind; /* an ls_event_kind; ignore those that you do not know */
    uint32_t seat; /* whose it is; an LS_EVENT_ADMIN may have LS_NO_SEAT */
    ls_bytes data; /* text has no terminator */
} ls_event;

/* One step's worth of everything that changes a match. Apply the events first, in order.
 * The first frame is number 1, and "the state at frame N" is the state after N steps. */
typedef struct ls_frame {
    uint32_t number;        /* one more than the last */
    uint32_t seats;         /* as in the setup */
    const uint32_t *inputs; /* a seat's word `i` is at `seat * input_words + i`; zero is no input */
    const bool *filled;     /* for each seat: its input was late, and the server made this one up */
    const ls_event *events; /* in the order in which to apply them */
    uint32_t event_count;   /* mostly 0 */
    uint32_t input_words;   /* since interface 2: the game's, so at least 1 */
} ls_frame;

/* What one word of a seat's input may hold. */
typedef struct ls_input_bits {
    uint32_t legal; /* other bits are cleared and counted; 0 means all */
    uint32_t press; /* a late press of one of these is carried into the next frame */
} ls_input_bits;

/* A schema describes what `save` writes, so that a desync is reported by field. A snapshot is its
 * tables in order, and every value in it is 32 bits, little-endian. */
typedef enum ls_field_type {
    LS_FIELD_INT = 0,      /* shown with a sign */
    LS_FIELD_UNSIGNED = 1, /* shown without */
    LS_FIELD_FIXED = 2,    /* Q16.16 */
} ls_field_type;

/* One value, or one array of them, in each row of a table. */
typedef struct ls_field {
    const char *name; /* "health" in a report's `creature[3].health` */
    uint32_t type;    /* an ls_field_type */
    uint32_t length;  /* of an array; 0 and 1 both mean a single value */
} ls_field;

/* A sparse table is saved as a count, then each live row behind its slot number, rising. */
#define LS_TABLE_SPARSE 0

/* Rows that all have the same fields. */
typedef struct ls_table {
    const char *name;       /* "creature" in a report's `creature[3].health` */
    uint32_t rows;          /* how many follow one another, or LS_TABLE_SPARSE */
    uint32_t field_count;   /* at least 1 */
    const ls_field *fields; /* in the order in which they are saved */
} ls_table;

/* One use of a console command. */
typedef struct ls_game_call {
    uint32_t seat;           /* the selected player */
    uint32_t argc;           /* how many words `argv` has; it fits the usage */
    const char *const *argv; /* the words after the command's name */
    ls_sink text;            /* the answer for a person, or why the command failed */
    ls_sink json;            /* the answer for a program: one JSON object, or nothing */
    ls_sink event;           /* to change the match: these bytes reach `step` as LS_EVENT_ADMIN */
} ls_game_call;

/* A command that the game adds to the operator's console. */
typedef struct ls_game_command {
    const char *name;  /* one or more words */
    const char *alias; /* a short name for it, or NULL */
    const char *usage; /* "X Y [FACING]"; Lockstep counts the arguments against it */
    const char *help;  /* one line */
    /* Reads the match and never changes it. False if the command fails. */
    bool (*run)(const void *match, const ls_game_call *call);
} ls_game_command;

/* Something to show or play. Cues are output, and no part of the state. The value of one whose
 * kind is "warning" also goes to the server's log, at most once in ten seconds. */
typedef struct ls_cue {
    uint32_t frame;      /* whose step gave it */
    uint32_t seat;       /* who it is for, or LS_NO_SEAT for all */
    const char *kind;    /* the game's own word, such as "sound" */
    const char *value;   /* which of that kind, such as "door_opens" */
    const char *subject; /* the game's name for what it happens to, or "" */
} ls_cue;

/* Where a player's character is, and what it is doing. */
typedef struct ls_pose {
    int32_t x, y, z;          /* Q16.16 metres */
    int32_t facing;           /* Q16.16 degrees */
    const char *animation;    /* or ""; good for as long as the match */
    uint32_t animation_frame; /* how far into it, in frames */
} ls_pose;

/* A bot's own memory: no part of the state. All zero at first, but for `seed`. */
typedef struct ls_bot_memory {
    uint64_t seed;      /* differs from bot to bot */
    uint32_t words[62]; /* for the bot's hooks; the default `bot_input` uses the first three */
} ls_bot_memory;

/* A game: what it is, and the hooks by which Lockstep runs it. */
typedef struct ls_game {
    uint32_t interface_version; /* LS_GAME_INTERFACE */
    uint32_t size;              /* sizeof(ls_game) */
    const char *name;           /* up to 31 bytes; a client must give the server's */
    uint32_t rules;             /* raise it whenever the same frames would give another state */

    /* Gives a match at frame 0, or NULL and a reason. */
    void *(*create)(const ls_setup *setup, ls_sink error);
    /* Frees all that the match holds. */
    void (*destroy)(void *match);
    /* Runs one frame. */
    void (*step)(void *match, const ls_frame *frame);
    /* Writes the whole state, in up to 16 MiB. Equal states must give equal bytes. */
    void (*save)(const void *match, ls_sink snapshot);
    /* Replaces the whole state. The bytes come from a network or a file: refuse any that could
     * make another call misbehave. After a refusal the match is only loaded again or destroyed. */
    bool (*load)(void *match, ls_bytes snapshot);

    /* All that follows is optional. */

    uint32_t oldest_rules; /* the oldest that `create` still plays by; default `rules` */
    uint32_t tick_hz;      /* the only rate that the game runs at; default any */
    uint32_t legal_bits;   /* other input bits are cleared and counted; default all */
    uint32_t press_bits;   /* a late press of one of these is carried into the next frame */

    const ls_table *tables; /* the schema; without it a desync is reported by byte offset */
    uint32_t table_count;   /* the length of `tables` */
    uint32_t command_count; /* the length of `commands` */
    const ls_game_command *commands; /* for the console; default none */

    /* Checks and prepares content once, for all the matches that share it. The bytes outlive the
     * result. Gives NULL and a reason if they are no good. */
    void *(*open_content)(ls_bytes content, ls_sink error);
    /* Frees that, after the last match that uses it. */
    void (*close_content)(void *opened);

    /* Covers all that `save` writes; default a hash of just that. */
    uint64_t (*checksum)(const void *match);

    /* True makes the frame just run the last; default never. */
    bool (*over)(const void *match);
    /* Writes one JSON value, for the signed result; default null. */
    void (*result)(const void *match, ls_sink json);

    /* Writes what outlasts the match, for a later `ls_setup.progress`. The server stores it at
     * the end, and whenever the count of checkpoints changes. */
    void (*persist)(const void *match, ls_sink progress);
    /* How many checkpoints the match has reached; default 0. */
    uint32_t (*checkpoints)(const void *match);

    /* Gives the cues of the last step, from index 0, then false. Their strings are good until the
     * next call on this match. */
    bool (*cue)(const void *match, uint32_t index, ls_cue *cue);

    /* What to draw that never changes in a match. */
    void (*map)(const void *match, ls_sink json);
    /* What `seat` sees now; everything, for LS_NO_SEAT. */
    void (*view)(const void *match, uint32_t seat, ls_sink json);

    /* Guesses where `seat`'s character will be after `count` more frames, with `input_words` of
     * `inputs` for each. With none it gives the confirmed pose. False if the seat has no character.
     */
    bool (*predict)(const void *match, uint32_t seat, const uint32_t *inputs, uint32_t count,
                    ls_pose *pose);

    /* A bot's next input, which takes effect a few frames later; default random legal bits. */
    uint32_t (*bot_input)(const void *match, uint32_t seat, ls_bot_memory *memory);
    /* Edits the state in `seat`'s favour, to try the referee; default alters a saved value. */
    void (*cheat)(void *match, uint32_t seat);

    /* Since interface 2. */

    /* The game can hold only one match in a process, as an emulator or an old engine does. Lockstep
     * then gives each match a process, or destroys one match before it creates the next. */
    bool uses_globals;

    /* Called after a bot's frames. What it writes, if anything, is sent as that player's command.
     * It is not called again until the client library has accepted that. */
    void (*bot_command)(const void *match, uint32_t seat, ls_bot_memory *memory, ls_sink command);

    /* The words in a seat's input, up to LS_MAX_INPUT_WORDS; default 1. They arrive together, or
     * are filled in together. A word that stays the same costs next to nothing. */
    uint32_t input_words;
    /* One for each word. Default: `legal_bits` and `press_bits` for the first, and for the others
     * any bits and no presses. */
    const ls_input_bits *input_bits;
    /* In place of `bot_input`: sets a bot's `input_words` words, which start as zero. */
    void (*bot_words)(const void *match, uint32_t seat, ls_bot_memory *memory, uint32_t *words);

    /* The size of a player's command, up to LS_MAX_COMMAND_BYTES; default LS_MAX_EVENT_BYTES. */
    uint32_t max_command_bytes;
    /* Each player's budget for commands, up to 65,536. A second's worth, or one command of any
     * size, can be spent at once, and a command costs at least 16. Default: 4 commands a second, of
     * any size.
     */
    uint32_t command_bytes_per_second;

    /* Gives `to` the state of `from`, a match of the same setup. It makes a rollback quicker than
     * the default, which is `save` and then `load`. Not used with `uses_globals`. */
    void (*copy)(void *to, const void *from);
} ls_game;

/* The one function that a game's shared library exports. It always gives the same game. */
LS_EXPORT const ls_game *ls_game_entry(void);

#ifdef __cplusplus
}
#endif

#endif

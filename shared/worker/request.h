/* What can be asked of a match, wherever it runs: one hook of its game, and what that wrote. */
#pragma once

#include "game/frame.h"
#include "game/match.h"

/* A row's place is its number in the workers' protocol. */
#define LS_HOOKS(X)                 \
    X(NONE, "")                     \
    X(OPEN_CONTENT, "open_content") \
    X(CREATE, "create")             \
    X(LOAD, "load")                 \
    X(DESTROY, "destroy")           \
    X(STEP, "step")                 \
    X(OVER, "over")                 \
    X(CHECKSUM, "checksum")         \
    X(CHECKPOINTS, "checkpoints")   \
    X(CUE, "cue")                   \
    X(SAVE, "save")                 \
    X(RESULT, "result")             \
    X(PERSIST, "persist")           \
    X(MAP, "map")                   \
    X(VIEW, "view")                 \
    X(COMMAND, "command")           \
    X(PREDICT, "predict")           \
    X(BOT_INPUT, "bot_input")       \
    X(CHEAT, "cheat")               \
    X(BOT_COMMAND, "bot_command")

typedef enum ls_hook {
#define X(id, name) LS_HOOK_##id,
    LS_HOOKS(X)
#undef X
        LS_HOOK_COUNT
} ls_hook;

/* As game.h has it. */
const char *ls_hook_name(ls_hook hook);

/* Whether an operator asks for it, and the match can do without it. */
static inline bool ls_hook_is_query(ls_hook hook)
{
    return hook == LS_HOOK_VIEW || hook == LS_HOOK_COMMAND;
}

/* What else a step is to tell. It always tells whether the match is over. */
enum { LS_TELL_CHECKSUM = 1, LS_TELL_CHECKPOINTS = 2, LS_TELL_WARNING = 4 };

/*   hook       number     data                      the response's data
 *   CREATE                the saved progress
 *   LOAD                  the state
 *   STEP       LS_TELL_   any number of frames      the last step's first warning
 *   SAVE, RESULT, PERSIST, MAP                      what the hook wrote
 *   VIEW       the seat                             the same
 *   COMMAND    the seat   ls_command_use_write's    ls_command_output_read's
 *   CUE                                             (u32 frame, u32 seat, three C strings)...
 *   PREDICT    the seat   u32 word...               five u32s and the animation, as in ls_pose
 *   BOT_INPUT  the seat   ls_bot_memory             ls_bot_memory, u32 word...
 *   BOT_COMMAND           the same                  ls_bot_memory, what the hook wrote
 *   CHEAT      the seat
 *   DESTROY                                         there is no response
 *
 * A step reads its frames from the baseline of the last load, or of frame 0. */
typedef struct ls_request {
    ls_hook hook;
    uint32_t number;
    ls_bytes data;
    const ls_header *header;     /* for CREATE */
    const ls_baseline *baseline; /* for LOAD: the frame of the state */
} ls_request;

/* Zero it once; it can then take one response after another. */
typedef struct ls_response {
    bool ok;   /* if not, `data` may say why */
    bool over; /* this and the next two are a step's */
    uint32_t checkpoints;
    uint64_t checksum; /* also told, unasked, when the match is over */
    ls_buffer data;
} ls_response;

/* The most data that a response has. A hook that writes more has failed. */
enum { LS_MAX_RESPONSE_BYTES = LS_MAX_SNAPSHOT_BYTES };

void ls_command_use_write(ls_buffer *out, const ls_command_use *use);
/* False if `data` is malformed. */
bool ls_command_output_read(ls_bytes data, ls_command_output *output);

/* How a game came to be gone. */
typedef struct ls_game_fault {
    ls_hook hook;    /* that was running, or LS_HOOK_NONE */
    uint32_t frame;  /* that it was running, or was at */
    char cause[160]; /* "died of SIGSEGV": a sentence without its subject */
} ls_game_fault;

/* "step died of SIGSEGV at frame 10" */
ls_error ls_game_fault_text(const ls_game_fault *fault);

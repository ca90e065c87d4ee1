#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "command/words.h"
#include "design/sandbox.h"
#include "document/document.h"
#include "document/encoding.h"
#include "games.h"
#include "playtest.h"
#include "subcommand.h"

enum { MAX_SCRIPT_BYTES = 16 << 20 };

typedef struct settings {
    ls_game_choice choice;
    ls_words content;
    const char *world, *save;
    uint32_t players;
    uint64_t seed;
    bool json;
} settings;

static const ls_option options[] = {
    LS_GAME_OPTIONS(offsetof(settings, choice)),
    {"content", "DIR", LS_OPTION_LIST, offsetof(settings, content), "builtin",
     "A folder of content, laid over those before it; or the one file of a studio's game"},
    {"world", "NAME", LS_OPTION_TEXT, offsetof(settings, world), "valley", "The world to play in"},
    {"players", "N", LS_OPTION_NUMBER, offsetof(settings, players), "1", "How many players join", 1,
     LS_MAX_SEATS},
    {"seed", "S", LS_OPTION_U64, offsetof(settings, seed), "1", "The seed of the random numbers"},
    LS_SAVE_OPTION(offsetof(settings, save)),
    {"json", NULL, LS_OPTION_SWITCH, offsetof(settings, json), NULL,
     "Answer each command with a line of JSON"},
    {0},
};

typedef struct interpreter {
    const ls_chosen_game *chosen;
    ls_playtest *playtest;
    ls_sandbox *sandbox;
    const char *script; /* its name in errors, or NULL for a person at a terminal */
    size_t line;
    bool json, failed;
    bool save_fails; /* and has said so */
    ls_answer answer;

    uint8_t input[4096]; /* stdin is read without stdio, so that it can be polled */
    size_t input_at, input_size;
    bool input_ended, input_failed;
} interpreter;

static bool tell_fault(const ls_call *call)
{
    const interpreter *self = call->host;
    ls_error error;
    return ls_chosen_game_is_sound(self->chosen, &error) || ls_call_fail(call, "%s", error.text);
}

static void run_line(interpreter *self, ls_bytes line)
{
    ls_answer *answer = &self->answer;
    self->line++;
    ls_sandbox_run(self->sandbox, line, answer);
    if (self->chosen->failed)
        ls_answer_with(answer, tell_fault, self);
    self->failed |= !answer->ok;
    if (answer->blank)
        return;
    if (!self->json && !answer->ok && self->script)
        ls_complain("%s:%zu: %.*s", self->script, self->line, (int)answer->text.size - 1,
                    ls_buffer_text(&answer->text));
    else
        fputs(ls_buffer_text(self->json ? &answer->json : &answer->text), stdout);
    if (!self->json && !self->script)
        fputs(ls_answer_remark(ls_buffer_bytes(&answer->json)), stdout);
    fflush(stdout); /* a program at the other end of a pipe waits for each answer */
}

static void run_script(interpreter *self, ls_bytes script, ls_faults *faults)
{
    ls_buffer text = {0};
    bool decoded = ls_decode_file(self->script, script, NULL, &text, faults);
    for (const char *at = decoded ? ls_buffer_text(&text) : ""; *at && !self->chosen->failed;) {
        size_t size = strcspn(at, "\n");
        run_line(self, (ls_bytes){(const uint8_t *)at, size});
        at += size + (at[size] == '\n');
    }
    ls_buffer_free(&text);
}

static void run_file(interpreter *self, const char *path, ls_faults *faults)
{
    ls_buffer script = {0};
    self->script = path;
    if (ls_document_bytes(path, &script, faults))
        run_script(self, ls_buffer_bytes(&script), faults);
    ls_buffer_free(&script);
}

static void take_up_edits(interpreter *self)
{
    ls_match *next = ls_playtest_next(self->playtest, ls_sandbox_match(self->sandbox));
    if (next)
        ls_sandbox_replace_match(self->sandbox, next);
}

/* Nothing that a failed worker has said is kept. */
static void save(interpreter *self)
{
    ls_error error;
    bool failed = !self->chosen->failed &&
                  !ls_playtest_save(self->playtest, ls_sandbox_match(self->sandbox), &error);
    if (failed && !self->save_fails)
        ls_complain("lockstep sandbox: %s", error.text);
    self->save_fails = failed;
}

static bool input_comes_within(int milliseconds)
{
    return poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, milliseconds) > 0;
}

/* Saves before it waits, so that Ctrl-C loses nothing, and looks for edits meanwhile. */
static int peek_byte(interpreter *self)
{
    while (self->input_at == self->input_size && !self->input_ended) {
        if (!input_comes_within(0))
            save(self);
        while (!input_comes_within(LS_PLAYTEST_POLL_MS))
            take_up_edits(self);
        ssize_t size = read(STDIN_FILENO, self->input, sizeof self->input);
        self->input_at = 0;
        self->input_size = size > 0 ? (size_t)size : 0;
        self->input_failed = size < 0 && errno != EINTR && errno != EAGAIN;
        self->input_ended = size == 0 || self->input_failed;
        if (size > 0)
            take_up_edits(self);
    }
    return self->input_ended ? EOF : self->input[self->input_at];
}

static int next_byte(interpreter *self)
{
    int byte = peek_byte(self);
    self->input_at += byte != EOF;
    return byte;
}

/* Answers each line as it arrives. It ends at CR, LF or both. */
static void run_lines(interpreter *self)
{
    for (int byte = 0; byte != EOF && !self->chosen->failed;) {
        if (!self->script)
            fputs("sandbox> ", stderr);
        uint8_t line[LS_MAX_LINE_BYTES + 1]; /* with room to be too long */
        size_t size = 0;
        bool after_return = byte == '\r';
        byte = next_byte(self);
        if (after_return && byte == '\n')
            byte = next_byte(self);
        for (; byte != EOF && byte != '\n' && byte != '\r'; byte = next_byte(self))
            if (size < sizeof line)
                line[size++] = (uint8_t)byte;
        run_line(self, (ls_bytes){line, size});
    }
    if (!self->script)
        fputs("\n", stderr);
}

/* UTF-16, which Windows PowerShell writes, cannot be split into lines before it is decoded. */
static bool stdin_is_utf16(interpreter *self)
{
    int first = peek_byte(self);
    return first == 0xff || first == 0xfe;
}

static void run_stdin(interpreter *self, ls_faults *faults)
{
    self->script = isatty(STDIN_FILENO) ? NULL : "stdin";
    if (self->script && stdin_is_utf16(self)) {
        ls_buffer script = {0};
        for (int byte; script.size <= MAX_SCRIPT_BYTES && (byte = next_byte(self)) != EOF;)
            ls_write_u8(&script, (uint8_t)byte);
        if (script.size > MAX_SCRIPT_BYTES)
            ls_faults_add(faults, LS_ERROR, "stdin", 0,
                          "this is too long for UTF-16; send it as UTF-8");
        else
            run_script(self, ls_buffer_bytes(&script), faults);
        ls_buffer_free(&script);
    } else {
        run_lines(self);
    }
    if (self->input_failed)
        ls_faults_add(faults, LS_ERROR, "stdin", 0,
                      "cannot read it; give a script, or type commands");
}

static bool interpret(interpreter *self, const char *script)
{
    ls_error error;
    if (!ls_chosen_game_is_sound(self->chosen, &error)) {
        ls_complain("lockstep sandbox: %s", error.text);
        return false;
    }
    ls_faults faults = {0};
    if (strcmp(script, "-") == 0)
        run_stdin(self, &faults);
    else
        run_file(self, script, &faults);
    save(self);
    self->failed |= faults.errors > 0 || self->save_fails;
    ls_faults_complain(&faults);
    ls_faults_free(&faults);
    ls_answer_free(&self->answer);
    return !self->failed;
}

static bool play(const settings *given, const char *script)
{
    ls_chosen_game chosen;
    ls_error error;
    if (!ls_chosen_game_open(&chosen, &given->choice, &error)) {
        ls_complain("lockstep sandbox: %s", error.text);
        return false;
    }
    ls_playtest playtest = {chosen.game,    &given->content, given->world,
                            given->players, given->seed,     given->save};
    ls_match *match = ls_playtest_start(&playtest, &error);
    bool played = false;
    if (match) {
        interpreter self = {&chosen, &playtest, ls_sandbox_create(match), .json = given->json};
        played = interpret(&self, script);
        ls_sandbox_destroy(self.sandbox);
    } else if (error.text[0]) {
        ls_complain("lockstep sandbox: %s", error.text);
    }
    ls_playtest_free(&playtest);
    ls_chosen_game_close(&chosen);
    return played;
}

int ls_sandbox_main(int argc, char **argv)
{
    static const ls_usage usage = {"lockstep sandbox [OPTION]... [SCRIPT]",
                                   "Runs console commands, from a file or stdin, in an offline "
                                   "room that moves only on 'step'.\n"
                                   "The command 'help' lists them.",
                                   options, 0, 1};
    settings given = {0};
    ls_words operands = {0};
    int status = LS_EXIT_OK;
    if (ls_options_parse(&usage, argc, argv, &given, &operands, &status))
        status = play(&given, operands.count ? operands.at[0] : "-") ? LS_EXIT_OK : LS_EXIT_FAILED;
    ls_words_free(&operands);
    ls_options_free(options, &given);
    return status;
}

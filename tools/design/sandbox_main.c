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
#include "subcommand.h"

enum { MAX_SCRIPT_BYTES = 16 << 20 };

typedef struct settings {
    ls_game_choice choice;
    ls_words content;
    const char *world;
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
    {"json", NULL, LS_OPTION_SWITCH, offsetof(settings, json), NULL,
     "Answer each command with a line of JSON"},
    {0},
};

typedef struct interpreter {
    const ls_chosen_game *chosen;
    ls_sandbox *sandbox;
    const char *script; /* its name in errors, or NULL for a person at a terminal */
    size_t line;
    bool json, failed;
    ls_answer answer;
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

/* Answers each line as it arrives. It ends at CR, LF or both. */
static void run_lines(interpreter *self)
{
    for (int byte = 0; byte != EOF && !self->chosen->failed;) {
        if (!self->script)
            fputs("sandbox> ", stderr);
        uint8_t line[LS_MAX_LINE_BYTES + 1]; /* with room to be too long */
        size_t size = 0;
        bool after_return = byte == '\r';
        byte = getchar();
        if (after_return && byte == '\n')
            byte = getchar();
        for (; byte != EOF && byte != '\n' && byte != '\r'; byte = getchar())
            if (size < sizeof line)
                line[size++] = (uint8_t)byte;
        run_line(self, (ls_bytes){line, size});
    }
    if (!self->script)
        fputs("\n", stderr);
}

/* UTF-16, which Windows PowerShell writes, cannot be split into lines before it is decoded. */
static bool stdin_is_utf16(void)
{
    int first = ungetc(getchar(), stdin);
    return first == 0xff || first == 0xfe;
}

static void run_stdin(interpreter *self, ls_faults *faults)
{
    self->script = isatty(STDIN_FILENO) ? NULL : "stdin";
    if (self->script && stdin_is_utf16()) {
        ls_buffer script = {0};
        for (int byte; script.size <= MAX_SCRIPT_BYTES && (byte = getchar()) != EOF;)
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
    if (ferror(stdin))
        ls_faults_add(faults, LS_ERROR, "stdin", 0,
                      "cannot read it; give a script, or type commands");
}

static ls_match *start_match(const ls_chosen_game *chosen, const settings *given)
{
    ls_content *content = ls_game_content_aloud(chosen->game, &given->content);
    if (!content)
        return NULL;

    ls_header header = ls_match_header_for(content, (ls_bytes){0});
    header.seats = given->players;
    header.seed = given->seed;
    ls_text_copy(header.world, sizeof header.world, given->world);
    ls_error error;
    ls_match *match = ls_match_create(content, &header, (ls_bytes){0}, &error);
    if (!match)
        ls_complain("lockstep sandbox: %s", error.text);
    ls_content_release(content);
    return match;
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
    self->failed |= faults.errors > 0;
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
    ls_match *match = start_match(&chosen, given);
    bool played = false;
    if (match) {
        interpreter self = {&chosen, ls_sandbox_create(match), .json = given->json};
        played = interpret(&self, script);
        ls_sandbox_destroy(self.sandbox);
    }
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

/* `lockstep console`: one command, a script on stdin, or a prompt. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "command/words.h"
#include "console/prompt.h"
#include "store/folder.h"
#include "store/secrets.h"
#include "subcommand.h"

typedef struct settings {
    const char *http, *data;
} settings;

static const ls_option options[] = {
    {"http", "ADDR:PORT", LS_OPTION_TEXT, offsetof(settings, http), NULL,
     "The server's API, or its URL (default $LOCKSTEP_HTTP, or 127.0.0.1:7780)"},
    {"data", "DIR", LS_OPTION_TEXT, offsetof(settings, data), NULL,
     "Its data folder, to read the token from (default $LOCKSTEP_DATA, or the usual one)"},
    {0},
};

static const ls_usage usage = {
    "lockstep console [OPTION]... [COMMAND...]",
    "Runs one admin command on a running server, or those on stdin. The token is\n"
    "$LOCKSTEP_ADMIN_TOKEN, or else is read from the server's data folder.",
    options,
    0,
    SIZE_MAX,
};

static const char *choose(const char *flag, const char *variable, const char *otherwise)
{
    const char *value = flag ? flag : getenv(variable);
    return value && value[0] ? value : otherwise;
}

static bool read_token(const settings *given, ls_token_text *token, ls_error *error)
{
    ls_file_name usual = ls_folder_default();
    ls_buffer path = {0};
    ls_print(&path, "%s/admin.token", choose(given->data, "LOCKSTEP_DATA", usual.text));
    bool read = ls_token_read("LOCKSTEP_ADMIN_TOKEN", ls_buffer_text(&path), token, error);
    ls_buffer_free(&path);
    return read ||
           LS_FAIL(error, "%s; set LOCKSTEP_ADMIN_TOKEN, or give the server's --data", error->text);
}

/* One word is the whole line. Of several, the shell has taken the quotes, so they are put back. */
static bool run_words(ls_remote_console *remote, const ls_words *words)
{
    ls_buffer line = {0};
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->at[i];
        const char *quote =
            words->count > 1 && (!word[0] || strpbrk(word, " \t#")) && !strchr(word, '"') ? "\""
                                                                                          : "";
        ls_print(&line, "%s%s%s%s", i > 0 ? " " : "", quote, word, quote);
    }
    bool done = ls_remote_run(remote, ls_buffer_bytes(&line));
    ls_buffer_free(&line);
    return done;
}

/* False at the end of the line. */
static bool read_in_line(uint8_t *byte)
{
    int read = getchar();
    *byte = (uint8_t)read;
    return read != EOF && read != '\n';
}

/* Stops at the first failure: after a failed `use`, the rest would act on the wrong room. */
static bool run_script(ls_remote_console *remote)
{
    /* Whatever follows this much is a comment, or else the line is refused as too long. */
    uint8_t storage[2 * LS_MAX_LINE_BYTES], byte;
    for (unsigned number = 1; !feof(stdin) && !ferror(stdin); number++) {
        ls_buffer line = ls_buffer_over(storage, sizeof storage);
        while (!line.overflowed && read_in_line(&byte))
            ls_write_u8(&line, byte);
        if (number == 1 && line.size >= 3 && memcmp(storage, "\xef\xbb\xbf", 3) == 0)
            ls_buffer_consume(&line, 3);
        if (!ls_remote_run(remote, ls_buffer_bytes(&line))) {
            ls_complain("stdin:%u: stopped at this line", number);
            return false;
        }
        while (line.overflowed && read_in_line(&byte))
            continue;
    }
    return true;
}

static int run(const settings *given, const ls_words *words)
{
    ls_token_text token;
    ls_remote_console remote;
    ls_error error;
    if (!read_token(given, &token, &error)) {
        ls_complain("%s", error.text);
        return LS_EXIT_FAILED;
    }
    if (!ls_remote_open(&remote, choose(given->http, "LOCKSTEP_HTTP", "127.0.0.1:7780"), token.text,
                        &error)) {
        ls_complain("--http: %s", error.text);
        return LS_EXIT_USAGE;
    }
    bool done = words->count > 0       ? run_words(&remote, words)
                : isatty(STDIN_FILENO) ? ls_prompt_run(&remote)
                                       : run_script(&remote);
    ls_remote_close(&remote);
    return done ? LS_EXIT_OK : LS_EXIT_FAILED;
}

int ls_console_main(int argc, char **argv)
{
    settings given = {0};
    ls_words words = {0};
    int status;
    if (ls_options_parse(&usage, argc, argv, &given, &words, &status))
        status = run(&given, &words);
    ls_words_free(&words);
    return status;
}

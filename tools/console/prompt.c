#include "console/prompt.h"

#include <histedit.h>
#include <locale.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/text.h"
#include "command/words.h"
#include "store/folder.h"

enum { HISTORY_LINES = 1000 };

static ls_remote_console *remote_of(EditLine *editor)
{
    void *remote = NULL;
    el_get(editor, EL_CLIENTDATA, &remote);
    return remote;
}

static char *prompt_text(EditLine *editor)
{
    static char text[128];
    const ls_remote_console *remote = remote_of(editor);
    snprintf(text, sizeof text, "%s> ",
             remote->room[0] && ls_text_is_plain(remote->room) ? remote->room : "lockstep");
    return text;
}

/* Adds what all the names that fit have in common, or else lists them. */
static unsigned char complete(EditLine *editor, int key)
{
    (void)key;
    const ls_words *names = &remote_of(editor)->names;
    const LineInfo *line = el_line(editor);
    size_t typed = (size_t)(line->cursor - line->buffer), count = 0;
    ls_buffer common = {0}, list = {0};
    for (size_t i = 0; i < names->count; i++) {
        if (strncasecmp(names->at[i], line->buffer, typed) != 0)
            continue;
        const char *rest = names->at[i] + typed;
        ls_print(&list, "%s%s", count > 0 ? ", " : "", names->at[i]);
        if (count++ == 0)
            ls_print(&common, "%s ", rest);
        size_t same = 0;
        while (same < common.size && common.data[same] == (rest[same] ? (uint8_t)rest[same] : ' '))
            if (!rest[same++])
                break;
        common.size = same;
    }
    if (common.size > 0)
        el_insertstr(editor, ls_buffer_text(&common));
    else if (count > 0)
        printf("\n%s\n", ls_buffer_text(&list));
    unsigned char outcome = common.size > 0 ? CC_REFRESH : count > 0 ? CC_REDISPLAY : CC_ERROR;
    ls_buffer_free(&common);
    ls_buffer_free(&list);
    return outcome;
}

/* In the user's own state folder, whichever server this is. Empty if there is none. */
static ls_file_name history_path(void)
{
    ls_file_name path = ls_folder_default();
    size_t length = strlen(path.text);
    if (length == 0)
        return path;
    ls_text_copy(path.text + length, sizeof path.text - length, "/console.history");
    for (char *slash = path.text; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path.text, 0700);
        *slash = '/';
    }
    return path;
}

static bool is_farewell(const char *text)
{
    ls_typed line;
    ls_error ignored;
    return ls_typed_split(ls_bytes_of_text(text), &line, &ignored) &&
           (ls_typed_spells(&line, "quit") || ls_typed_spells(&line, "exit"));
}

bool ls_prompt_run(ls_remote_console *remote)
{
    if (!ls_remote_learn_names(remote))
        return false;
    setlocale(LC_CTYPE, "");
    ls_file_name path = history_path();
    History *past = history_init();
    HistEvent event;
    history(past, &event, H_SETSIZE, HISTORY_LINES);
    history(past, &event, H_SETUNIQUE, 1);
    history(past, &event, H_LOAD, path.text);

    EditLine *editor = el_init("lockstep", stdin, stdout, stderr);
    el_set(editor, EL_CLIENTDATA, remote);
    el_set(editor, EL_PROMPT, prompt_text);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_SIGNAL, 1);
    el_set(editor, EL_HIST, history, past);
    /* The narrow form leaks its strings. */
    el_wset(editor, EL_ADDFN, L"complete", L"Complete a command", complete);
    el_set(editor, EL_BIND, "^I", "complete", NULL);
    el_set(editor, EL_BIND, "^R", "em-inc-search-prev", NULL);
    el_source(editor, NULL);

    printf("Connected to %s. Tab completes; try help, and quit to leave.\n",
           ls_http_client_name(remote->client));
    const char *text;
    int length;
    while ((text = el_gets(editor, &length)) && !is_farewell(text)) {
        if (text[strspn(text, " \t\n")]) {
            history(past, &event, H_ENTER, text);
            history(past, &event, H_SAVE, path.text);
        }
        ls_remote_run(remote, (ls_bytes){(const uint8_t *)text, strcspn(text, "\n")});
    }
    if (!text)
        putchar('\n');
    el_end(editor);
    history_end(past);
    return true;
}

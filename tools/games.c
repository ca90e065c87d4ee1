#include "games.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"
#include "game/header.h"
#include "game/interface.h"
#include "shipped.h"

static bool is_path(const char *name)
{
    return strpbrk(name, "/.") != NULL;
}

const ls_game *ls_shipped_game(const char *name)
{
    if (strcmp(name, "builtin") == 0)
        return ls_builtin_game();
    return strcmp(name, "relay") == 0 ? ls_relay_game() : NULL;
}

static bool open_in_process(ls_chosen_game *chosen, const char *name, ls_error *error)
{
    *chosen = (ls_chosen_game){ls_shipped_game(name)};
    if (chosen->game)
        return true;
    if (!is_path(name))
        ls_error_set(error,
                     "there is no game '%s'; use builtin, relay or the path of a .so or of a "
                     "program, such as ./%s",
                     name, name);
    else if (ls_game_library_open(&chosen->library, name, error))
        chosen->game = &chosen->library.game;
    return chosen->game != NULL;
}

static void on_fault(void *context, const ls_game_fault *fault)
{
    ls_chosen_game *chosen = context;
    if (!chosen->failed)
        chosen->fault = *fault;
    chosen->failed = true;
    ls_error error;
    if (chosen->fatal_in && !ls_chosen_game_is_sound(chosen, &error)) {
        ls_complain("%s: %s", chosen->fatal_in, error.text);
        exit(LS_EXIT_FAILED);
    }
}

static bool open_in_workers(ls_chosen_game *chosen, const ls_game_choice *choice, ls_error *error)
{
    ls_path launcher = ls_shipped_program("lockstep-worker");
    ls_remote_config config = {launcher.text, choice->limits, .watcher = {on_fault, chosen}};
    if (config.limits.load_ms == 0)
        config.limits.load_ms = LS_LOAD_LIMIT_STEPS * config.limits.step_ms;
    *chosen = (ls_chosen_game){.fatal_in = choice->fatal_in};
    chosen->remote = ls_remote_game_open(choice->name, &config, error);
    if (chosen->remote)
        chosen->game = &chosen->remote->game;
    return chosen->game != NULL;
}

bool ls_chosen_game_open(ls_chosen_game *chosen, const ls_game_choice *choice, ls_error *error)
{
    const char *name = strcmp(choice->name, "relay") == 0 ? "builtin" : choice->name;
    if (is_path(name) && choice->place == LS_GAME_IN_WORKERS)
        return open_in_workers(chosen, choice, error);
    if (!open_in_process(chosen, name, error)) {
        bool is_program = is_path(name) && !ls_is_library_name(name) && access(name, X_OK) == 0;
        return is_program && open_in_workers(chosen, choice, error);
    }
    if (choice->place == LS_GAME_FOR_ONE_MATCH || !chosen->game->uses_globals)
        return true;
    ls_chosen_game_close(chosen);
    return open_in_workers(chosen, choice, error);
}

bool ls_chosen_game_is_sound(const ls_chosen_game *chosen, ls_error *error)
{
    return !chosen->failed ||
           LS_FAIL(error, "the game failed: %s", ls_game_fault_text(&chosen->fault).text);
}

void ls_chosen_game_close(ls_chosen_game *chosen)
{
    ls_game_library_close(&chosen->library);
    ls_remote_game_close(chosen->remote);
    *chosen = (ls_chosen_game){0};
}

static bool complain(ls_buffer *report, const ls_error *error)
{
    ls_print_plain(report, ls_bytes_of_text(error->text), false);
    ls_print(report, "\n");
    return false;
}

static bool compile_folders(const ls_content_request *request, ls_buffer *pack, ls_buffer *report)
{
    ls_faults faults = {0};
    bool ok = ls_content_folders_compile(request, pack, &faults);
    ls_faults_print(&faults, report);
    ls_faults_free(&faults);
    return ok;
}

static bool read_one_file(const ls_game *game, const ls_words *paths, ls_buffer *bytes,
                          ls_buffer *report, ls_sources *sources)
{
    if (paths->count == 0 || (paths->count == 1 && strcmp(paths->at[0], "builtin") == 0))
        return true;
    ls_error error;
    ls_sources_add(sources, paths->at[0]);
    if (paths->count > 1)
        ls_error_set(&error, "--content is given %zu times", paths->count);
    else if (ls_file_read(paths->at[0], LS_MAX_CONTENT_BYTES, bytes, &error))
        return true;
    ls_error_set(&error, "%s; game '%s' takes one file as its content", error.text, game->name);
    return complain(report, &error);
}

ls_content *ls_game_content(const ls_game *game, const ls_content_request *request,
                            ls_buffer *report)
{
    ls_buffer bytes = {0};
    bool read = true;
    if (game == ls_builtin_game())
        read = compile_folders(request, &bytes, report);
    else if (game != ls_relay_game())
        read = read_one_file(game, request->paths, &bytes, report, request->sources);

    ls_error error;
    ls_content *content = read ? ls_content_open(game, ls_buffer_bytes(&bytes), &error) : NULL;
    if (read && !content)
        complain(report, &error);
    if (content && game == ls_builtin_game())
        content->rules = ls_builtin_rules_of(content->opened);
    ls_buffer_free(&bytes);
    return content;
}

ls_content *ls_game_content_aloud(const ls_game *game, const ls_words *paths)
{
    ls_buffer report = {0};
    ls_content *content = ls_game_content(game, &(ls_content_request){paths}, &report);
    fputs(ls_buffer_text(&report), stderr);
    ls_buffer_free(&report);
    return content;
}

/* Writes the replay of a rehearsal to stdout, for test scripts and golden replays. */
#include <sodium.h>
#include <stdio.h>

#include "base/text.h"
#include "games.h"
#include "replay/rehearsal.h"
#include "replay/replay.h"

typedef struct settings {
    const char *game;
    ls_words content;
    bool journal;
    ls_rehearsal plan;
} settings;

#define PLAN(field) offsetof(settings, plan.field)

static const ls_option options[] = {
    {"game", "NAME", LS_OPTION_TEXT, offsetof(settings, game), "builtin", "As for lockstepd"},
    {"content", "DIR", LS_OPTION_LIST, offsetof(settings, content), NULL,
     "For the built-in game, configs/content"},
    {"world", "NAME", LS_OPTION_TEXT, PLAN(world), "arena", "As for lockstepd"},
    {"seats", "N", LS_OPTION_NUMBER, PLAN(seats), "4", "Bots", 1, LS_MAX_SEATS},
    {"frames", "N", LS_OPTION_NUMBER, PLAN(frames), "600", "The most to play", 0, 1 << 24},
    {"seed", "S", LS_OPTION_U64, PLAN(seed), "1", "Of the match and the bots"},
    {"checksum-every", "N", LS_OPTION_NUMBER, PLAN(checksum_every), "15", "Frames", 0, 1 << 24},
    {"snapshot-every", "N", LS_OPTION_NUMBER, PLAN(snapshot_every), "1800", "Frames", 0, 1 << 24},
    {"cheat-frame", "N", LS_OPTION_NUMBER, PLAN(cheat_frame), NULL, "Edit the state", 0, 1 << 24},
    {"relayed", NULL, LS_OPTION_SWITCH, PLAN(relayed), NULL, "Record it as a relay would"},
    {"journal", NULL, LS_OPTION_SWITCH, offsetof(settings, journal), NULL, "Write the journal"},
    {0},
};

static bool rehearse(const settings *s, const ls_chosen_game *chosen, ls_error *error)
{
    ls_buffer report = {0}, journal = {0}, replay = {0};
    ls_content *content =
        ls_game_content(chosen->game, &(ls_content_request){&s->content}, &report);
    ls_error_set(error, "%s", ls_buffer_text(&report));
    bool ok = content && ls_rehearse(&s->plan, content, &journal, error) &&
              ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, error);
    const ls_buffer *file = s->journal ? &journal : &replay;
    if (ok && fwrite(file->data, file->size, 1, stdout) != 1)
        ok = LS_FAIL(error, "cannot write the output");
    ls_content_release(content);
    ls_buffer_free(&report);
    ls_buffer_free(&journal);
    ls_buffer_free(&replay);
    return ok;
}

int main(int argc, char **argv)
{
    static const ls_usage usage = {"rehearse [OPTION]...", "Record a match between bots", options};
    settings s = {0};
    int status = LS_EXIT_FAILED;
    if (sodium_init() >= 0 && ls_options_parse(&usage, argc, argv, &s, NULL, &status)) {
        ls_chosen_game chosen;
        ls_error error;
        bool ok = ls_chosen_game_open(&chosen, &(ls_game_choice){s.game}, &error) &&
                  rehearse(&s, &chosen, &error);
        if (!ok)
            ls_complain("rehearse: %s", error.text);
        status = ok ? LS_EXIT_OK : LS_EXIT_FAILED;
        ls_chosen_game_close(&chosen);
    }
    ls_options_free(options, &s);
    return status;
}

/* Verifies replays of the built-in game with nothing but the simulation and the replay reader, so
 * that it builds quickly for any compiler and CPU. Prints each one's frames and last checksum. */
#include <sodium.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "builtin/sim/builtin.h"
#include "replay/playback.h"

static bool verify(ls_bytes file, ls_verification *verdict, ls_error *error)
{
    ls_recording recording;
    if (!ls_recording_read(&recording, file, error))
        return false;
    ls_playback playback = {0};
    ls_content *content = ls_content_open(ls_builtin_game(), recording.opening.content, error);
    bool ok = content && ls_playback_open(&playback, &recording, content, error) &&
              ls_playback_verify(&playback, false, verdict, error) &&
              ls_playback_seek(&playback, recording.frame_count / 2, error) &&
              ls_playback_seek(&playback, recording.frame_count - 1, error) &&
              ls_playback_step(&playback);
    if (ok && ls_match_checksum(playback.match) != verdict->checksum)
        ok = LS_FAIL(error, "it ends differently when run from a stored snapshot");
    ls_playback_close(&playback);
    ls_content_release(content);
    ls_recording_free(&recording);
    return ok;
}

int main(int argc, char **argv)
{
    bool ok = argc > 1 && sodium_init() >= 0;
    for (int i = 1; ok && i < argc; i++) {
        ls_buffer file = {0};
        ls_verification verdict;
        ls_error error;
        ok = ls_file_read(argv[i], SIZE_MAX, &file, &error) &&
             verify(ls_buffer_bytes(&file), &verdict, &error);
        if (ok)
            printf("%s %u %s\n", argv[i], verdict.frames, ls_hex64(verdict.checksum).text);
        else
            ls_complain("%s: %s", argv[i], error.text);
        ls_buffer_free(&file);
    }
    return ok ? LS_EXIT_OK : LS_EXIT_FAILED;
}

/* Plays a replay through lockstep/replay.h: to its end, and again from the middle. */
#include <inttypes.h>
#include <lockstep/replay.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    static uint8_t bytes[1 << 20];
    FILE *file = argc > 1 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 1;
    ls_replay_config config = {.size = sizeof config, .game = ls_game_entry()};
    config.file = (ls_bytes){bytes, fread(bytes, 1, sizeof bytes, file)};
    fclose(file);
    ls_replay *replay = ls_replay_open(&config, (ls_sink){0});
    if (!replay)
        return 1;

    ls_replay_status status = {.size = sizeof status};
    for (int pass = 0; pass < 2 && ls_replay_seek(replay, status.last_frame / 2); pass++) {
        while (ls_replay_advance(replay, 0.1))
            continue;
        ls_replay_get_status(replay, &status);
    }
    ls_replay_close(replay);
    printf("watched %" PRIu32 " frames to checksum %016" PRIx64 "\n", status.frame,
           status.checksum);
    return status.message[0] != '\0';
}

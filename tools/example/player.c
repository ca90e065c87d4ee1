/* The smallest client: an engine's main loop with nothing to draw. It is C, and C++ as well.
 *
 *     cc player.c coins.c $(pkg-config --cflags --libs lockstep) -o player
 *     ./player 127.0.0.1:7777 */
#include <inttypes.h>
#include <lockstep/client.h>
#include <stdio.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <time.h>
#endif

static void wait_for_display(void)
{
#ifdef _WIN32
    Sleep(8);
#else
    struct timespec pause = {0, 8000000};
    nanosleep(&pause, NULL);
#endif
}

static void write_to_file(void *file, const void *data, size_t size)
{
    fwrite(data, 1, size, (FILE *)file);
}

int main(int argc, char **argv)
{
    ls_client_config config;
    memset(&config, 0, sizeof config);
    config.size = sizeof config;
    config.game = ls_game_entry();
    config.server = argc > 1 ? argv[1] : "127.0.0.1:7777";
    config.name = "player";
    ls_sink error = {write_to_file, stderr};
    ls_client *client = ls_client_open(&config, error);
    if (!client) {
        fputc('\n', stderr);
        return 1;
    }

    uint32_t buttons = 1; /* an engine reads its devices here */
    while (ls_client_update(client, buttons) < LS_CLIENT_ENDED) {
        /* It would draw ls_client_match(client) now. */
        wait_for_display();
    }

    ls_client_status status;
    memset(&status, 0, sizeof status);
    status.size = sizeof status;
    ls_client_get_status(client, &status);
    ls_client_close(client);
    if (status.state == LS_CLIENT_FAILED) {
        fprintf(stderr, "%s\n", status.message);
        return 1;
    }
    printf("room %s ended at frame %" PRIu32 " with checksum %016" PRIx64 "\n", status.room,
           status.frame, status.checksum);
    return 0;
}

/* What a worker writes to its parent. */
#include "fuzz/fuzz.h"
#include "game/interface.h"
#include "game/schema.h"
#include "testbed/toy.h"
#include "worker/description.h"
#include "worker/hooks.h"
#include "worker/protocol.h"

static void use_greeting(ls_bytes greeting, ls_bytes state)
{
    ls_description description;
    ls_error error;
    ls_game game;
    if (ls_description_read(greeting, &description, &error)) {
        ls_remote_hooks_install(&description);
        ls_differences differences;
        if (ls_game_adopt(&description.game, &game, &error))
            ls_snapshot_compare(&game, greeting, state, &differences);
    }
    ls_description_free(&description);
}

void fuzz_worker(ls_reader in)
{
    ls_buffer sound = {0}, edited = {0};
    ls_response response = {.ok = true, .checksum = 1};
    ls_write(&response.data, "\2ok\2{}\1!", 8);
    ls_description_write(&sound, &toy_game);
    ls_response_write(&sound, 1, &response);
    fuzz_edit(ls_buffer_bytes(&sound), &in, &edited);

    ls_reader arrived = ls_reader_of(ls_buffer_bytes(&edited));
    ls_bytes message;
    while (ls_message_take(&arrived, &message) == LS_FRAMING_WHOLE) {
        use_greeting(message, ls_buffer_bytes(&edited));
        uint32_t match;
        ls_command_output output = {0};
        if (ls_response_read(message, &match, &response))
            ls_command_output_read(ls_buffer_bytes(&response.data), &output);
        ls_command_output_free(&output);
    }
    ls_buffer_free(&response.data);
    ls_buffer_free(&edited);
    ls_buffer_free(&sound);
}

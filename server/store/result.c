#include "store/result.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>

#include "base/json.h"

ls_outcome ls_outcome_of(const ls_recording *journal, int64_t ended_s)
{
    ls_outcome outcome = {
        .header = journal->opening.header,
        .started_s = (int64_t)journal->opening.started_unix_s,
        .ended_s = ended_s,
        .frames = journal->last_frame,
        .checksum = journal->last_checksum,
        .report = journal->ending,
    };
    memcpy(outcome.room, journal->opening.room, sizeof outcome.room);
    return outcome;
}

static void write_result(ls_buffer *out, const ls_outcome *outcome, const ls_replay_summary *replay)
{
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRIu64, outcome->header.seed);
    ls_json_object(out, NULL);
    ls_json_integer(out, "version", LS_RESULT_FORMAT);
    ls_json_string(out, "room", outcome->room);
    ls_json_string(out, "game", outcome->header.game);
    ls_json_integer(out, "rules", outcome->header.rules);
    ls_json_string(out, "world", outcome->header.world);
    ls_json_string(out, "seed", seed);
    ls_json_string(out, "content", ls_hex256(outcome->header.content.bytes).text);
    ls_json_integer(out, "started_s", outcome->started_s);
    ls_json_integer(out, "ended_s", outcome->ended_s);
    ls_json_bool(out, "replay_whole", replay->whole);
    if (replay->exists)
        ls_json_string(out, "replay_sha256", ls_hex256(replay->sha256).text);
    else
        ls_json_raw(out, "replay_sha256", (ls_bytes){0});
    if (outcome->report.size > 2) {
        ls_write_u8(out, ',');
        ls_write(out, outcome->report.data + 1, outcome->report.size - 2);
    }
    ls_json_end_object(out);
}

void ls_result_sign(const ls_outcome *outcome, const ls_replay_summary *replay,
                    const ls_signer *signer, ls_buffer *document)
{
    ls_buffer result = {0};
    write_result(&result, outcome, replay);
    uint8_t signature[crypto_sign_BYTES];
    char hex[2 * sizeof signature + 1];
    crypto_sign_detached(signature, NULL, result.data, result.size, signer->secret_key);

    ls_json_object(document, NULL);
    ls_json_integer(document, "version", LS_RESULT_FORMAT);
    ls_json_string(document, "room", outcome->room);
    ls_json_text(document, "result", ls_buffer_bytes(&result));
    ls_json_string(document, "public_key", ls_hex256(signer->public_key).text);
    ls_json_string(document, "signature",
                   sodium_bin2hex(hex, sizeof hex, signature, sizeof signature));
    ls_json_end_object(document);
    ls_buffer_free(&result);
}

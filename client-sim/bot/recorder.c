#include "bot/recorder.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/json.h"
#include "base/memory.h"
#include "replay/journal.h"
#include "replay/replay.h"

enum { REPORT_FORMAT = 1 };

struct ls_bot_recorder {
    char name[48];
    ls_opening opening;
    ls_content *content;
    ls_buffer progress, options;
    ls_baseline baseline;
    uint32_t checked_frame;
    ls_buffer records; /* a journal's, between its start and its end */
    ls_buffer report;
};

ls_bot_recorder *ls_bot_recorder_new(const ls_bot *bot)
{
    const ls_match *match = ls_client_confirmed(bot->client);
    ls_bot_recorder *recorder = ls_alloc(1, sizeof *recorder);
    recorder->content = ls_content_retain(ls_match_content(match));
    ls_bytes progress = ls_match_progress(match);
    ls_write(&recorder->progress, progress.data, progress.size);

    ls_opening *opening = &recorder->opening;
    memcpy(opening->room, bot->status.room, sizeof opening->room);
    opening->started_unix_s = (uint64_t)time(NULL);
    opening->header = *ls_match_header(match);
    ls_write(&recorder->options, opening->header.options.data, opening->header.options.size);
    opening->header.options = ls_buffer_bytes(&recorder->options);
    opening->progress = ls_buffer_bytes(&recorder->progress);
    if (!ls_header_is_relay(&opening->header))
        opening->content = recorder->content->bytes;
    recorder->baseline = ls_baseline_of(&opening->header);

    /* The server chose the id, and must not choose the folder. */
    snprintf(recorder->name, sizeof recorder->name, "desync-%s", opening->room);
    for (char *at = recorder->name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    return recorder;
}

void ls_bot_recorder_free(ls_bot_recorder *recorder)
{
    ls_content_release(recorder->content);
    ls_buffer_free(&recorder->progress);
    ls_buffer_free(&recorder->options);
    ls_buffer_free(&recorder->records);
    ls_buffer_free(&recorder->report);
    free(recorder);
}

void ls_bot_recorder_frame(ls_bot_recorder *recorder, const ls_bot *bot, const ls_frame *frame)
{
    if (frame->number == recorder->baseline.number + 1 &&
        recorder->records.size < LS_MAX_RECORDED_FRAME_BYTES) {
        uint8_t storage[LS_MAX_FRAME_BYTES];
        ls_buffer encoded = ls_buffer_over(storage, sizeof storage);
        ls_frame_write(&encoded, &recorder->baseline, frame);
        ls_journal_frame(&recorder->records, frame->number, ls_buffer_bytes(&encoded));
    }
    if (bot->checked_frame == frame->number && !bot->plan.cheats &&
        frame->number > recorder->checked_frame && frame->number <= recorder->baseline.number) {
        recorder->checked_frame = frame->number;
        ls_journal_checksum(&recorder->records, frame->number, bot->status.checksum);
    }
}

void ls_bot_recorder_desync(ls_bot_recorder *recorder, const ls_bot *bot, uint32_t frame)
{
    const ls_impairment *link = &bot->plan.impairment;
    ls_buffer *json = &recorder->report;
    ls_json_object(json, NULL);
    ls_json_integer(json, "version", REPORT_FORMAT);
    ls_json_string(json, "room", recorder->opening.room);
    ls_json_string(json, "player", bot->name);
    ls_json_integer(json, "seat", bot->status.seat);
    ls_json_bool(json, "cheat", bot->plan.cheats);
    ls_json_integer(json, "frame", frame);
    ls_json_integer(json, "checked_frame", bot->checked_frame);
    ls_json_string(json, "checksum", ls_hex64(bot->status.checksum).text);
    ls_json_integer(json, "reconnects", bot->status.reconnects);
    ls_json_integer(json, "epoch", bot->status.epoch);
    ls_json_integer(json, "loss_ppm", link->loss_ppm);
    ls_json_integer(json, "delay_ms", link->delay_ms);
    ls_json_integer(json, "jitter_ms", link->jitter_ms);
    ls_json_end_object(json);
    ls_print(json, "\n");
}

bool ls_bot_recorder_has_desync(const ls_bot_recorder *recorder)
{
    return recorder->report.size > 0;
}

const char *ls_bot_recorder_name(const ls_bot_recorder *recorder)
{
    return recorder->name;
}

static bool write_file(const ls_bot_recorder *recorder, const char *suffix,
                       const ls_buffer *contents, ls_error *error)
{
    char path[64];
    snprintf(path, sizeof path, "%s%s", recorder->name, suffix);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(contents->data, 1, contents->size, file) == contents->size;
    if (file && fclose(file) != 0)
        written = false;
    return written || LS_FAIL(error, "%s: %s", path, strerror(errno));
}

bool ls_bot_recorder_write(const ls_bot_recorder *recorder, ls_error *error)
{
    ls_buffer journal = {0}, replay = {0};
    ls_journal_start(&journal, &recorder->opening);
    ls_write(&journal, recorder->records.data, recorder->records.size);
    ls_journal_end(&journal, (ls_bytes){0});
    bool kept = write_file(recorder, ".jsonl", &recorder->report, error) &&
                ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, error) &&
                write_file(recorder, ".lsr", &replay, error);
    ls_buffer_free(&journal);
    ls_buffer_free(&replay);
    return kept;
}

#include "bot/tape.h"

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

struct ls_tape {
    char name[48];
    ls_opening opening;
    ls_content *content;
    ls_buffer progress;
    ls_baseline baseline;
    uint32_t checked_frame;
    ls_buffer records; /* a journal's, between its start and its end */
    ls_buffer report;
};

ls_tape *ls_tape_new(const ls_bot *bot)
{
    const ls_match *match = ls_client_confirmed(bot->client);
    ls_tape *tape = ls_alloc(1, sizeof *tape);
    tape->content = ls_content_retain(ls_match_content(match));
    ls_bytes progress = ls_match_progress(match);
    ls_write(&tape->progress, progress.data, progress.size);

    ls_opening *opening = &tape->opening;
    memcpy(opening->room, bot->status.room, sizeof opening->room);
    opening->started_unix_s = (uint64_t)time(NULL);
    opening->header = *ls_match_header(match);
    opening->progress = ls_buffer_bytes(&tape->progress);
    if (!ls_header_is_relay(&opening->header))
        opening->content = tape->content->bytes;
    tape->baseline.seats = opening->header.seats;

    /* The server chose the id, and must not choose the folder. */
    snprintf(tape->name, sizeof tape->name, "desync-%s", opening->room);
    for (char *at = tape->name; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '-';
    return tape;
}

void ls_tape_free(ls_tape *tape)
{
    ls_content_release(tape->content);
    ls_buffer_free(&tape->progress);
    ls_buffer_free(&tape->records);
    ls_buffer_free(&tape->report);
    free(tape);
}

void ls_tape_frame(ls_tape *tape, const ls_bot *bot, const ls_frame *frame)
{
    if (frame->number == tape->baseline.number + 1 &&
        tape->records.size < LS_MAX_RECORDED_FRAME_BYTES) {
        uint8_t storage[LS_MAX_FRAME_BYTES];
        ls_buffer encoded = ls_buffer_over(storage, sizeof storage);
        ls_frame_write(&encoded, &tape->baseline, frame);
        ls_journal_frame(&tape->records, frame->number, ls_buffer_bytes(&encoded));
    }
    if (bot->checked_frame == frame->number && !bot->plan.cheats &&
        frame->number > tape->checked_frame && frame->number <= tape->baseline.number) {
        tape->checked_frame = frame->number;
        ls_journal_checksum(&tape->records, frame->number, bot->status.checksum);
    }
}

void ls_tape_desync(ls_tape *tape, const ls_bot *bot, uint32_t frame)
{
    const ls_impairment *link = &bot->plan.impairment;
    ls_buffer *json = &tape->report;
    ls_json_object(json, NULL);
    ls_json_integer(json, "version", REPORT_FORMAT);
    ls_json_string(json, "room", tape->opening.room);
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

bool ls_tape_has_desync(const ls_tape *tape)
{
    return tape->report.size > 0;
}

const char *ls_tape_name(const ls_tape *tape)
{
    return tape->name;
}

static bool write_file(const ls_tape *tape, const char *suffix, const ls_buffer *contents,
                       ls_error *error)
{
    char path[64];
    snprintf(path, sizeof path, "%s%s", tape->name, suffix);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(contents->data, 1, contents->size, file) == contents->size;
    if (file && fclose(file) != 0)
        written = false;
    return written || LS_FAIL(error, "%s: %s", path, strerror(errno));
}

bool ls_tape_keep(const ls_tape *tape, ls_error *error)
{
    ls_buffer journal = {0}, replay = {0};
    ls_journal_start(&journal, &tape->opening);
    ls_write(&journal, tape->records.data, tape->records.size);
    ls_journal_end(&journal, (ls_bytes){0});
    bool kept = write_file(tape, ".jsonl", &tape->report, error) &&
                ls_replay_from_journal(ls_buffer_bytes(&journal), &replay, error) &&
                write_file(tape, ".lsr", &replay, error);
    ls_buffer_free(&journal);
    ls_buffer_free(&replay);
    return kept;
}

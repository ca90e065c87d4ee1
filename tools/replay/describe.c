#include "describe.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "fault.h"

typedef struct summary {
    /* Who had each seat last: the roster, then whoever joined. */
    char players[LS_MAX_SEATS][33];
    int64_t input_changes, filled_inputs, events;
    char started[32];
    char seed[24];
} summary;

static void take_names(summary *s, const ls_frame *frame)
{
    for (uint32_t i = 0; i < frame->event_count; i++) {
        const ls_event *event = &frame->events[i];
        if (event->kind != LS_EVENT_JOIN || event->data.size == 0)
            continue;
        snprintf(s->players[event->seat], sizeof s->players[0], "%.*s", (int)event->data.size,
                 (const char *)event->data.data);
    }
}

static void summarise(const ls_recording *recording, summary *s)
{
    *s = (summary){0};
    memcpy(s->players, recording->opening.roster, sizeof s->players);
    snprintf(s->seed, sizeof s->seed, "%" PRIu64, recording->opening.header.seed);
    time_t started = (time_t)LS_MIN(recording->opening.started_unix_s, UINT32_MAX);
    strftime(s->started, sizeof s->started, "%Y-%m-%dT%H:%M:%SZ", gmtime(&started));

    uint32_t last[LS_MAX_FRAME_WORDS] = {0};
    ls_cursor cursor;
    ls_cursor_open(&cursor, recording, 0);
    for (ls_frame frame; ls_cursor_next(&cursor, &frame);) {
        for (uint32_t seat = 0; seat < frame.seats; seat++) {
            size_t at = seat * frame.input_words, size = frame.input_words * sizeof *last;
            s->input_changes += memcmp(frame.inputs + at, last + at, size) != 0;
            s->filled_inputs += frame.filled[seat];
            memcpy(last + at, frame.inputs + at, size);
        }
        s->events += frame.event_count;
        take_names(s, &frame);
    }
}

static void print_text(ls_buffer *out, const char *label, ls_bytes text)
{
    ls_print(out, "%-10s ", label);
    ls_print_plain(out, text, false);
    ls_print(out, "\n");
}

void ls_describe_recording(ls_buffer *out, const ls_recording *recording, size_t file_size)
{
    const ls_opening *opening = &recording->opening;
    const ls_header *header = &opening->header;
    summary s;
    summarise(recording, &s);
    uint32_t seconds = recording->frame_count / header->tick_hz;

    print_text(out, "room", ls_bytes_of_text(opening->room));
    ls_print(out, "file       %s, format %u, %zu bytes, of which frames %zu\n",
             recording->is_journal ? "journal" : "replay", recording->format, file_size,
             recording->stored_frame_bytes);
    ls_print(out, "game       %s, rules %u\n", header->game, header->rules);
    ls_print(out, "world      %s\nseed       %s\nstarted    %s\n", header->world, s.seed,
             s.started);
    ls_print(out, "content    %s, %zu bytes\n", ls_hex256(header->content.bytes).text,
             opening->content.size);
    if (opening->progress.size > 0)
        ls_print(out, "progress   %zu bytes from an earlier match\n", opening->progress.size);
    if (header->options.size > 0)
        print_text(out, "options", header->options);
    ls_print(out, "frames     %u at %u Hz (%u:%02u)%s\n", recording->frame_count, header->tick_hz,
             seconds / 60, seconds % 60, recording->ended ? "" : ", unfinished");
    ls_print(out, "inputs     %" PRId64 " changes, %" PRId64 " filled in, %" PRId64 " events\n",
             s.input_changes, s.filled_inputs, s.events);
    ls_print(out, "checks     %zu checksums, %zu snapshots\n", recording->checksum_count,
             recording->snapshot_count);
    if (recording->checksum_count > 0) {
        const ls_recorded_checksum *last = &recording->checksums[recording->checksum_count - 1];
        ls_print(out, "checksum   %s at frame %u\n", ls_hex64(last->value).text, last->frame);
    }
    for (uint32_t seat = 0; seat < header->seats; seat++) {
        char label[16];
        snprintf(label, sizeof label, "seat %u", seat);
        if (s.players[seat][0])
            print_text(out, label, ls_bytes_of_text(s.players[seat]));
    }
    ls_game_fault fault;
    if (ls_recorded_fault(recording, &fault)) {
        ls_error words = ls_game_fault_text(&fault);
        print_text(out, "fault", ls_bytes_of_text(words.text));
    }
    if (recording->ending.size > 0)
        print_text(out, "ending", recording->ending);
}

/* As it is if it is one line of JSON, and otherwise as a string. */
static void json_ending(ls_buffer *out, ls_bytes ending)
{
    ls_buffer copy = {0};
    ls_write(&copy, ending.data, ending.size);
    const char *text = ls_buffer_text(&copy);
    cJSON *parsed = text[0] == '{' ? cJSON_ParseWithOpts(text, NULL, true) : NULL;
    if (ending.size == 0 || (parsed && strlen(text) == ending.size && ls_text_is_plain(text)))
        ls_json_raw(out, "ending", ending);
    else
        ls_json_text(out, "ending", ending);
    cJSON_Delete(parsed);
    ls_buffer_free(&copy);
}

void ls_describe_recording_json(ls_buffer *out, const ls_recording *recording, size_t file_size)
{
    const ls_header *header = &recording->opening.header;
    summary s;
    summarise(recording, &s);

    ls_json_string(out, "room", recording->opening.room);
    ls_json_string(out, "file", recording->is_journal ? "journal" : "replay");
    ls_json_integer(out, "format", recording->format);
    ls_json_integer(out, "bytes", (int64_t)file_size);
    ls_json_integer(out, "frame_bytes", (int64_t)recording->stored_frame_bytes);
    ls_json_string(out, "game", header->game);
    ls_json_integer(out, "rules", header->rules);
    ls_json_string(out, "world", header->world);
    ls_json_string(out, "seed", s.seed);
    ls_json_text(out, "options", header->options);
    ls_json_integer(out, "input_words", header->limits.input_words);
    ls_json_string(out, "started", s.started);
    ls_json_string(out, "content", ls_hex256(header->content.bytes).text);
    ls_json_integer(out, "tick_hz", header->tick_hz);
    ls_json_integer(out, "frames", recording->frame_count);
    ls_json_integer(out, "input_changes", s.input_changes);
    ls_json_integer(out, "filled_inputs", s.filled_inputs);
    ls_json_integer(out, "events", s.events);
    ls_json_integer(out, "checksums", (int64_t)recording->checksum_count);
    ls_json_integer(out, "snapshots", (int64_t)recording->snapshot_count);
    if (recording->checksum_count > 0)
        ls_json_string(out, "checksum",
                       ls_hex64(recording->checksums[recording->checksum_count - 1].value).text);
    ls_json_array(out, "players");
    for (uint32_t seat = 0; seat < header->seats; seat++)
        ls_json_string(out, NULL, s.players[seat]);
    ls_json_end_array(out);
    ls_json_bool(out, "ended", recording->ended);
    ls_game_fault fault;
    if (ls_recorded_fault(recording, &fault))
        ls_fault_json(out, "fault", &fault);
    json_ending(out, recording->ending);
}

static void json_event(ls_buffer *out, const ls_event *event)
{
    static const char *const kinds[] = {
        [LS_EVENT_JOIN] = "join",
        [LS_EVENT_LEAVE] = "leave",
        [LS_EVENT_COMMAND] = "command",
        [LS_EVENT_ADMIN] = "admin",
        [LS_EVENT_PLAYER_DATA] = "player_data",
    };
    ls_json_object(out, NULL);
    if (event->kind < LS_COUNT(kinds) && kinds[event->kind])
        ls_json_string(out, "kind", kinds[event->kind]);
    else
        ls_json_integer(out, "kind", event->kind);
    if (event->seat != LS_NO_SEAT)
        ls_json_integer(out, "seat", event->seat);
    if (event->kind == LS_EVENT_JOIN)
        ls_json_text(out, "name", event->data);
    else if (event->kind == LS_EVENT_PLAYER_DATA)
        ls_json_text(out, "data", event->data);
    else if (event->data.size > 0)
        ls_json_hex(out, "hex", event->data);
    ls_json_end_object(out);
}

void ls_describe_frame_json(ls_buffer *out, const ls_frame *frame)
{
    ls_json_object(out, NULL);
    ls_json_integer(out, "frame", frame->number);
    ls_json_array(out, "inputs");
    for (uint32_t i = 0; i < frame->seats * frame->input_words; i++)
        ls_json_integer(out, NULL, frame->inputs[i]);
    ls_json_end_array(out);
    ls_json_array(out, "filled");
    for (uint32_t seat = 0; seat < frame->seats; seat++)
        if (frame->filled[seat])
            ls_json_integer(out, NULL, seat);
    ls_json_end_array(out);
    ls_json_array(out, "events");
    for (uint32_t i = 0; i < frame->event_count; i++)
        json_event(out, &frame->events[i]);
    ls_json_end_array(out);
    ls_json_end_object(out);
    ls_print(out, "\n");
}

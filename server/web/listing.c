/* The requests that read the data folder. Room ids sort by age, so the newest is the last. */
#include <cJSON.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "web/request.h"

enum { MAX_REPORT_FILE_BYTES = 16 << 20, ENOUGH_REPORTS = 256 };

typedef struct room_list {
    const char *before; /* or "" */
    char (*ids)[LS_ROOM_ID_BYTES];
    size_t count, capacity;
} room_list;

static void add_room(void *context, const char *room)
{
    room_list *rooms = context;
    if (rooms->before[0] && strcmp(room, rooms->before) >= 0)
        return;
    rooms->ids = ls_grow(rooms->ids, &rooms->capacity, rooms->count + 1, sizeof *rooms->ids);
    ls_text_copy(rooms->ids[rooms->count++], LS_ROOM_ID_BYTES, room);
}

bool ls_list_replays(ls_page_request *request)
{
    room_list rooms = {request->room};
    ls_folder_each_room(request->folder, "replays", ".lsr", add_room, &rooms);
    ls_buffer *json = &request->json;
    ls_json_array(json, "replays");
    for (uint32_t listed = 0; rooms.count > 0 && listed < request->count;) {
        const char *room = rooms.ids[--rooms.count];
        struct stat status;
        if (stat(ls_folder_file(request->folder, "replays/%s.lsr", room).text, &status) != 0)
            continue; /* pruned just now */
        ls_json_object(json, NULL);
        ls_json_string(json, "room", room);
        ls_json_integer(json, "bytes", status.st_size);
        ls_json_integer(json, "ended_s", status.st_mtime);
        ls_json_end_object(json);
        listed++;
    }
    ls_json_end_array(json);
    ls_json_bool(json, "more", rooms.count > 0);
    free(rooms.ids);
    return true;
}

/* A crash or a full disk may have cut a line short. */
static bool is_report(ls_bytes line)
{
    const char *text = (const char *)line.data, *end = NULL;
    cJSON *json = cJSON_ParseWithLengthOpts(text, line.size, &end, false);
    bool whole = cJSON_IsObject(json) && end == text + line.size;
    cJSON_Delete(json);
    return whole;
}

/* Gives how many it wrote. */
static size_t write_reports(ls_page_request *request, const char *room)
{
    ls_file_name name = ls_folder_file(request->folder, "replays/%s.desync.jsonl", room);
    ls_buffer file = {0};
    ls_error ignored;
    size_t count = 0;
    ls_file_read(name.text, MAX_REPORT_FILE_BYTES, &file, &ignored);
    for (size_t start = 0, at = 0; at < file.size; at++) {
        if (file.data[at] != '\n')
            continue;
        ls_bytes line = {file.data + start, at - start};
        start = at + 1;
        if (is_report(line)) {
            ls_json_raw(&request->json, NULL, line);
            count++;
        }
    }
    ls_buffer_free(&file);
    return count;
}

bool ls_list_desyncs(ls_page_request *request)
{
    room_list rooms = {""};
    if (request->room[0])
        add_room(&rooms, request->room);
    else
        ls_folder_each_room(request->folder, "replays", ".desync.jsonl", add_room, &rooms);
    ls_json_array(&request->json, "desyncs");
    for (size_t listed = 0; rooms.count > 0 && listed < ENOUGH_REPORTS;)
        listed += write_reports(request, rooms.ids[--rooms.count]);
    ls_json_end_array(&request->json);
    ls_json_bool(&request->json, "more", rooms.count > 0);
    free(rooms.ids);
    return true;
}

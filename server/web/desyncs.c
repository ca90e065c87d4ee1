/* Lists the reports of desyncs, from the data folder or from a fleet's database.
 * Room ids sort by age, so the newest is the last. */
#include <cJSON.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/shared_files.h"
#include "web/request.h"

enum { MAX_REPORT_FILE_BYTES = 16 << 20 };
/* By one request. In a fleet, results wait behind it for the database. */
enum { MAX_SEARCHED_ROOMS = 2000, MAX_SEARCHED_SHARED_ROOMS = 100 };

typedef struct room_list {
    char (*ids)[LS_ROOM_ID_BYTES];
    size_t count, capacity;
} room_list;

static void add_room(void *context, const char *room)
{
    room_list *rooms = context;
    rooms->ids = ls_grow(rooms->ids, &rooms->capacity, rooms->count + 1, sizeof *rooms->ids);
    ls_text_copy(rooms->ids[rooms->count++], LS_ROOM_ID_BYTES, room);
}

/* Those that have reports, oldest first. */
static room_list list_rooms(const ls_page_request *request)
{
    room_list rooms = {0};
    if (request->room[0]) {
        add_room(&rooms, request->room);
    } else if (request->sql) {
        ls_rows rows = LS_SQL(request->sql,
                              "SELECT DISTINCT room FROM desyncs WHERE $1 = '' OR room <= $1"
                              " ORDER BY room DESC LIMIT $2",
                              ls_sql_text(request->before.room),
                              ls_sql_integer(MAX_SEARCHED_SHARED_ROOMS + 1));
        for (size_t i = rows.count; i-- > 0;)
            add_room(&rooms, ls_sql_text_of(rows.values[i]));
    } else {
        ls_folder_each_room(request->folder, "replays", ".desync.jsonl", add_room, &rooms);
    }
    return rooms;
}

static void read_reports(const ls_page_request *request, const char *room, ls_buffer *lines)
{
    ls_error ignored;
    if (request->sql) {
        ls_shared_desyncs_get(request->sql, room, lines);
        ls_sql_forget_rows(request->sql);
    } else {
        ls_file_read(ls_folder_file(request->folder, "replays/%s.desync.jsonl", room).text,
                     MAX_REPORT_FILE_BYTES, lines, &ignored);
    }
}

static bool mentions(const cJSON *object, const char *key, const char *search)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    for (; text && *text; text++)
        if (strncasecmp(text, search, strlen(search)) == 0)
            return true;
    return false;
}

/* A crash or a full disk may have cut a line short. */
static bool is_wanted(ls_bytes line, const char *search)
{
    const char *text = (const char *)line.data, *end = NULL;
    cJSON *report = cJSON_ParseWithLengthOpts(text, line.size, &end, false);
    bool whole = cJSON_IsObject(report) && end == text + line.size;
    bool found = !search[0] || mentions(report, "player", search) ||
                 mentions(report, "room", search) || mentions(report, "note", search);
    const cJSON *field, *fields = cJSON_GetObjectItemCaseSensitive(report, "fields");
    cJSON_ArrayForEach(field, fields) found = found || mentions(field, "name", search);
    cJSON_Delete(report);
    return whole && found;
}

/* Writes the wanted reports among the room's first `lines`, last first, and counts them off the
 * request's `count`. Gives 0, or the lines that are left if another is wanted than that allows. */
static uint32_t write_reports(ls_page_request *request, const char *room, uint32_t lines)
{
    ls_buffer file = {0};
    read_reports(request, room, &file);
    size_t end = 0;
    uint32_t left = 0;
    for (size_t at = 0; at < file.size && left < lines; at++) {
        if (file.data[at] == '\n') {
            end = at;
            left++;
        }
    }
    for (; left > 0; left--) {
        size_t start = end;
        while (start > 0 && file.data[start - 1] != '\n')
            start--;
        ls_bytes line = {file.data + start, end - start};
        end = start - 1;
        if (!is_wanted(line, request->search))
            continue;
        if (request->count == 0)
            break;
        request->count--;
        ls_json_raw(&request->json, NULL, line);
    }
    ls_buffer_free(&file);
    return left;
}

bool ls_list_desyncs(ls_page_request *request)
{
    room_list rooms = list_rooms(request);
    uint32_t most = request->sql ? MAX_SEARCHED_SHARED_ROOMS : MAX_SEARCHED_ROOMS;
    ls_buffer *json = &request->json;
    const char *room = NULL;
    uint32_t left = 0, searched = 0;
    ls_json_array(json, "desyncs");
    while (rooms.count > 0 && left == 0 && searched < most) {
        room = rooms.ids[--rooms.count];
        int order = request->before.room[0] ? strcmp(room, request->before.room) : -1;
        if (order <= 0) {
            left = write_reports(request, room, order == 0 ? request->before.line : UINT32_MAX);
            searched++;
        }
    }
    ls_json_end_array(json);
    if (left > 0 || rooms.count > 0) {
        ls_json_object(json, "next");
        ls_json_string(json, "before", room);
        ls_json_integer(json, "line", left);
        ls_json_end_object(json);
    }
    free(rooms.ids);
    return true;
}

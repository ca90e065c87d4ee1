/* The content compiler. Edited bytes seldom get past the JSON parser, so this edits values, in a
 * small content that has one of everything. What it grafts in comes from the shipped content too.
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include <cjson/cJSON.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "support/test.h"

enum { MOST_EDITS = 12 };

#define ODD_VALUES                                                                              \
    "[0, 1, -1, 0.001, 0.5, 31, 33, 257, 1000, 8000, -8000, 65536, 1e6, 999999999, 2147483647," \
    " -2147483648, 1e300, \"\", \"0\", \"world\", \"yard.n\", \"$x\", \"#\", \"24:00\", true, " \
    "null, [], {}]"

typedef struct value {
    cJSON *json, *parent;
} value;

typedef struct values {
    value *at;
    size_t count, capacity;
} values;

static cJSON *sample;
static values grafts, odd_values;

static void list_values(cJSON *parent, values *list)
{
    for (cJSON *json = parent->child; json; json = json->next) {
        list->at = ls_grow(list->at, &list->capacity, list->count + 1, sizeof *list->at);
        list->at[list->count++] = (value){json, parent};
        list_values(json, list);
    }
}

static cJSON *read_json(const char *path)
{
    ls_buffer text = {0};
    ls_error error;
    ck_assert_msg(ls_file_read(path, SIZE_MAX, &text, &error), "%s", error.text);
    cJSON *json = cJSON_Parse(ls_buffer_text(&text));
    ck_assert_msg(json, "%s is not JSON", path);
    ls_buffer_free(&text);
    return json;
}

static void load(void)
{
    glob_t shipped;
    ck_assert_int_eq(glob(LS_CONFIGS "/{content,rules2}/{,*/}*.json", GLOB_BRACE, NULL, &shipped),
                     0);
    sample = read_json(LS_FUZZ_SAMPLE);
    list_values(sample, &grafts);
    for (size_t i = 0; i < shipped.gl_pathc; i++)
        list_values(read_json(shipped.gl_pathv[i]), &grafts);
    list_values(cJSON_Parse(ODD_VALUES), &odd_values);
    globfree(&shipped);
}

/* Its key, or its list's; or "". */
static const char *key_of(value it)
{
    return it.json->string ? it.json->string : it.parent->string ? it.parent->string : "";
}

/* The first graft from `start` on that stood where `place` does, and so may well fit there. */
static value graft_like(value place, size_t start)
{
    for (size_t i = 0; i < grafts.count; i++) {
        value graft = grafts.at[(start + i) % grafts.count];
        if (!graft.json->string == !place.json->string && strcmp(key_of(graft), key_of(place)) == 0)
            return graft;
    }
    return grafts.at[start % grafts.count];
}

static void add(cJSON *parent, const char *key, const cJSON *json)
{
    cJSON *copy = cJSON_Duplicate(json, true);
    if (cJSON_IsObject(parent)) {
        cJSON_DeleteItemFromObjectCaseSensitive(parent, key);
        cJSON_AddItemToObject(parent, key, copy);
    } else {
        cJSON_AddItemToArray(parent, copy);
    }
}

static void replace(value place, const cJSON *json)
{
    cJSON *copy = cJSON_Duplicate(json, true);
    if (cJSON_IsObject(place.parent))
        cJSON_ReplaceItemInObjectCaseSensitive(place.parent, place.json->string, copy);
    else
        cJSON_ReplaceItemViaPointer(place.parent, place.json, copy);
}

static void edit(value place, uint8_t how, size_t pick)
{
    value any = grafts.at[pick % grafts.count], like = graft_like(place, pick);
    value neighbour = {like.json->next ? like.json->next : like.parent->child, like.parent};
    switch (how % 6) {
    case 0:
        cJSON_Delete(cJSON_DetachItemViaPointer(place.parent, place.json));
        break;
    case 1:
        replace(place, odd_values.at[pick % odd_values.count].json);
        break;
    case 2:
        replace(place, any.json);
        break;
    case 3:
        replace(place, like.json);
        break;
    case 4:
        add(place.parent, key_of(any), any.json);
        break;
    default:
        add(place.parent, key_of(neighbour), neighbour.json);
    }
}

/* Each member of the sample is a file. The input is edits of five bytes: where, what, and how. */
void fuzz_content(ls_reader in)
{
    static const char *folder;
    if (!folder) {
        folder = ls_test_folder();
        load();
    }
    bool is_edited = in.left >= 5;
    cJSON *edited = cJSON_Duplicate(sample, true);
    values places = {0};
    for (int edits = 0; edits < MOST_EDITS && in.left >= 5; edits++) {
        places.count = 0;
        for (cJSON *file = edited->child; file; file = file->next)
            list_values(file, &places);
        if (places.count == 0)
            break;
        uint32_t choice = ls_read_u32(&in);
        edit(places.at[(choice & 0xffff) % places.count], ls_read_u8(&in), choice >> 16);
    }
    for (const cJSON *file = edited->child; file; file = file->next) {
        char name[64], *text = cJSON_PrintUnformatted(file);
        snprintf(name, sizeof name, "%s.json", file->string);
        fuzz_write(folder, name, ls_bytes_of_text(text));
        cJSON_free(text);
    }
    free(places.at);
    cJSON_Delete(edited);
    ck_assert(fuzz_compile_and_play(folder) || is_edited);
}

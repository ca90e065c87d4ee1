/* Reads another program's JSON, which may lack any member or give it another type, and reports no
 * faults. Any node may be NULL. */
#pragma once

#include <cJSON.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static inline const cJSON *ls_get_item(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* The first item of an array; the rest follow by `next`. */
static inline const cJSON *ls_get_first(const cJSON *object, const char *key)
{
    const cJSON *array = ls_get_item(object, key);
    return cJSON_IsArray(array) ? array->child : NULL;
}

/* Small enough to be cast to an int, or to be drawn. */
static inline float ls_as_float(const cJSON *node, float otherwise)
{
    return cJSON_IsNumber(node) ? (float)fmax(fmin(node->valuedouble, 1e9), -1e9) : otherwise;
}

static inline float ls_get_float(const cJSON *object, const char *key, float otherwise)
{
    return ls_as_float(ls_get_item(object, key), otherwise);
}

static inline float ls_get_float_at(const cJSON *array, int index)
{
    return ls_as_float(cJSON_GetArrayItem(array, index), 0);
}

static inline int ls_get_int(const cJSON *object, const char *key, int otherwise)
{
    const cJSON *node = ls_get_item(object, key);
    return cJSON_IsNumber(node) ? node->valueint : otherwise;
}

static inline bool ls_get_bool(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(ls_get_item(object, key));
}

/* Never NULL. */
static inline const char *ls_get_string(const cJSON *object, const char *key)
{
    const cJSON *node = ls_get_item(object, key);
    return cJSON_IsString(node) ? node->valuestring : "";
}

static inline bool ls_string_is(const cJSON *object, const char *key, const char *word)
{
    return strcmp(ls_get_string(object, key), word) == 0;
}

/* Whether any of `words`, which are separated by spaces, is somewhere in `text`. */
static inline bool ls_contains_any(const char *text, const char *words)
{
    for (size_t size; (size = strcspn(words, " ")) > 0; words += size + (words[size] == ' '))
        for (const char *at = text; *at; at++)
            if (strncmp(at, words, size) == 0)
                return true;
    return false;
}

/* Reads a game's JSON, which may lack any member or give it another type. Any node may be NULL. */
#pragma once

#include <cJSON.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

static inline const cJSON *ls_member_of(const cJSON *object, const char *key)
{
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

/* The first item of an array; the rest follow by `next`. */
static inline const cJSON *ls_first_of(const cJSON *object, const char *key)
{
    const cJSON *array = ls_member_of(object, key);
    return cJSON_IsArray(array) ? array->child : NULL;
}

/* Small enough to be cast to an int, or to be drawn. */
static inline float ls_float_from(const cJSON *node, float otherwise)
{
    return cJSON_IsNumber(node) ? (float)fmax(fmin(node->valuedouble, 1e9), -1e9) : otherwise;
}

static inline float ls_float_of(const cJSON *object, const char *key, float otherwise)
{
    return ls_float_from(ls_member_of(object, key), otherwise);
}

static inline float ls_float_at(const cJSON *array, int index)
{
    return ls_float_from(cJSON_GetArrayItem(array, index), 0);
}

static inline int ls_int_of(const cJSON *object, const char *key, int otherwise)
{
    const cJSON *node = ls_member_of(object, key);
    return cJSON_IsNumber(node) ? node->valueint : otherwise;
}

static inline bool ls_flag_of(const cJSON *object, const char *key)
{
    return cJSON_IsTrue(ls_member_of(object, key));
}

/* Never NULL. */
static inline const char *ls_string_of(const cJSON *object, const char *key)
{
    const cJSON *node = ls_member_of(object, key);
    return cJSON_IsString(node) ? node->valuestring : "";
}

static inline bool ls_says(const cJSON *object, const char *key, const char *word)
{
    return strcmp(ls_string_of(object, key), word) == 0;
}

/* Whether any of `words`, which are separated by spaces, is somewhere in `text`. */
static inline bool ls_mentions(const char *text, const char *words)
{
    for (size_t size; (size = strcspn(words, " ")) > 0; words += size + (words[size] == ' '))
        for (const char *at = text; *at; at++)
            if (strncmp(at, words, size) == 0)
                return true;
    return false;
}

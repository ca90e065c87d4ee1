#include "builtin/content/table/zipped_xml.h"

#include <expat.h>
#include <string.h>

#include "base/memory.h"

enum {
    CHUNK_BYTES = 256 << 10,
    MAX_TAG_BYTES = 1 << 20, /* Expat scans an unfinished tag afresh with each chunk */
    MAX_DEPTH = 64,
    MAX_RATIO = 500, /* real sheets pack about 10 to 1, and deflate's best is 1,032 */
    SMALL_BYTES = 16 << 20,
};

#define SAVE_AGAIN "; save the workbook again"

static bool unpacks_within_limits(zip_t *zip, size_t packed, ls_error *error)
{
    uint64_t total = 0;
    for (zip_int64_t i = zip_get_num_entries(zip, 0); i-- > 0;) {
        zip_stat_t entry;
        if (zip_stat_index(zip, (zip_uint64_t)i, 0, &entry) == 0)
            total += LS_MIN(entry.size, LS_MAX_UNPACKED_BYTES + 1U);
    }
    if (total > LS_MAX_UNPACKED_BYTES)
        return LS_FAIL(error, "unpacks to more than the limit of %d MiB; split it",
                       LS_MAX_UNPACKED_BYTES >> 20);
    if (total > SMALL_BYTES && total / MAX_RATIO > packed)
        return LS_FAIL(error, "unpacks to more than the limit of %d times its size" SAVE_AGAIN,
                       MAX_RATIO);
    return true;
}

zip_t *ls_zip_open(ls_bytes bytes, ls_error *error)
{
    zip_source_t *source = zip_source_buffer_create(bytes.data, bytes.size, 0, NULL);
    zip_t *zip = source && bytes.size > 0 ? zip_open_from_source(source, ZIP_RDONLY, NULL) : NULL;
    if (!zip) {
        zip_source_free(source);
        ls_error_set(error, "damaged, or no xlsx workbook; save it as .xlsx, with no password");
    } else if (!unpacks_within_limits(zip, bytes.size, error)) {
        zip_discard(zip);
        zip = NULL;
    }
    return zip;
}

typedef struct reading {
    XML_Parser parser;
    const ls_xml_handlers *handlers;
    void *context;
    int depth;
    uint64_t read_bytes;
    uint64_t element_start; /* `read_bytes` at the last opening tag, so up to a chunk beyond it */
    bool stopped;
    const char *fault; /* why, unless a handler did it */
} reading;

static const char *without_prefix(const char *name)
{
    for (const char *at = name; *at; at++)
        if (*at == ':')
            return at + 1;
    return name;
}

const char *ls_xml_attribute(const char **attributes, const char *name)
{
    for (; *attributes; attributes += 2)
        if (strcmp(without_prefix(*attributes), name) == 0)
            return attributes[1];
    return "";
}

static void stop(reading *in, const char *fault)
{
    in->stopped = true;
    in->fault = fault;
    XML_StopParser(in->parser, XML_FALSE);
}

static void on_start(void *context, const char *name, const char **attributes)
{
    reading *in = context;
    in->element_start = in->read_bytes;
    if (++in->depth > MAX_DEPTH)
        stop(in, "it is nested too deeply");
    else if (!in->stopped && !in->handlers->start(in->context, without_prefix(name), attributes))
        stop(in, NULL);
}

static void on_end(void *context, const char *name)
{
    reading *in = context;
    in->depth--;
    if (!in->stopped && in->handlers->end && !in->handlers->end(in->context, without_prefix(name)))
        stop(in, NULL);
}

static void on_text(void *context, const char *text, int size)
{
    reading *in = context;
    if (!in->stopped && in->handlers->text &&
        !in->handlers->text(in->context, (ls_bytes){(const uint8_t *)text, (size_t)size}))
        stop(in, NULL);
}

/* No workbook has one, and its entities could expand without end. */
static void on_doctype(void *context, const char *name, const char *system, const char *id,
                       int has_subset)
{
    (void)name, (void)system, (void)id, (void)has_subset;
    stop(context, "it has a DOCTYPE");
}

/* The size that the archive claims was checked, but libzip does not hold the data to it. */
static void feed(reading *in, zip_file_t *file, uint64_t claimed_bytes)
{
    for (zip_int64_t size = 1; size > 0 && !in->stopped;) {
        void *chunk = XML_GetBuffer(in->parser, CHUNK_BYTES);
        size = chunk ? zip_fread(file, chunk, CHUNK_BYTES) : -1;
        in->read_bytes += (uint64_t)size;
        if (size < 0)
            stop(in, "it does not unpack");
        else if (in->read_bytes > claimed_bytes)
            stop(in, "it unpacks to more than it claims");
        else if (XML_ParseBuffer(in->parser, (int)size, size == 0) != XML_STATUS_OK && !in->stopped)
            stop(in, XML_ErrorString(XML_GetErrorCode(in->parser)));
        else if (!in->stopped && in->read_bytes - in->element_start > MAX_TAG_BYTES)
            stop(in, "an element is longer than the limit of 1 MiB");
    }
}

bool ls_zip_read_xml(zip_t *zip, const char *name, const ls_xml_handlers *handlers, void *context,
                     ls_error *error)
{
    zip_stat_t entry;
    zip_file_t *file = zip_stat(zip, name, ZIP_FL_NOCASE, &entry) == 0
                           ? zip_fopen_index(zip, entry.index, 0)
                           : NULL;
    if (!file)
        return LS_FAIL(error, "has no readable %.80s; save it as .xlsx, with no password", name);
    reading in = {XML_ParserCreate(NULL), handlers, context};
    if (!in.parser)
        abort();
    XML_SetUserData(in.parser, &in);
    XML_SetElementHandler(in.parser, on_start, on_end);
    XML_SetCharacterDataHandler(in.parser, on_text);
    XML_SetStartDoctypeDeclHandler(in.parser, on_doctype);
    feed(&in, file, entry.size);
    XML_ParserFree(in.parser);
    zip_fclose(file);
    error->text[0] = '\0';
    if (in.fault)
        ls_error_set(error, "%.80s is damaged: %s" SAVE_AGAIN, name, in.fault);
    return !in.stopped;
}

#include "store/content_store.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

#include "base/memory.h"
#include "replay/file.h"
#include "replay/journal.h"

typedef struct hold {
    ls_digest digest;
    size_t count;
} hold;

struct ls_content_store {
    const ls_folder *folder;
    uv_mutex_t disk; /* for all of a put or a removal */
    uv_mutex_t lock; /* for what follows, and only for a moment */
    hold *holds;
    size_t hold_count, hold_capacity;
    bool released;
};

ls_content_store *ls_content_store_open(const ls_folder *folder)
{
    ls_content_store *store = ls_alloc(1, sizeof *store);
    store->folder = folder;
    if (uv_mutex_init(&store->disk) != 0 || uv_mutex_init(&store->lock) != 0)
        abort();
    return store;
}

void ls_content_store_free(ls_content_store *store)
{
    if (!store)
        return;
    uv_mutex_destroy(&store->disk);
    uv_mutex_destroy(&store->lock);
    free(store->holds);
    free(store);
}

ls_file_name ls_content_file_name(const ls_folder *folder, const ls_digest *digest)
{
    return ls_folder_file(folder, LS_CONTENT_SUBFOLDER "/%s", ls_hex256(digest->bytes).text);
}

static hold *find_hold(const ls_content_store *store, const ls_digest *digest)
{
    for (size_t i = 0; i < store->hold_count; i++)
        if (ls_digest_equal(&store->holds[i].digest, digest))
            return &store->holds[i];
    return NULL;
}

void ls_content_store_hold(ls_content_store *store, const ls_digest *digest)
{
    uv_mutex_lock(&store->lock);
    hold *found = find_hold(store, digest);
    if (found) {
        found->count++;
    } else {
        store->holds =
            ls_grow(store->holds, &store->hold_capacity, store->hold_count + 1, sizeof(hold));
        store->holds[store->hold_count++] = (hold){*digest, 1};
    }
    uv_mutex_unlock(&store->lock);
}

void ls_content_store_release(ls_content_store *store, const ls_digest *digest)
{
    uv_mutex_lock(&store->lock);
    hold *found = find_hold(store, digest);
    assert(found);
    if (--found->count == 0) {
        *found = store->holds[--store->hold_count];
        store->released = true;
    }
    uv_mutex_unlock(&store->lock);
}

bool ls_content_store_has_released(ls_content_store *store)
{
    uv_mutex_lock(&store->lock);
    bool released = store->released;
    uv_mutex_unlock(&store->lock);
    return released;
}

static bool is_held(ls_content_store *store, const ls_digest *digest)
{
    uv_mutex_lock(&store->lock);
    bool held = find_hold(store, digest) != NULL;
    uv_mutex_unlock(&store->lock);
    return held;
}

static bool is_stored(const ls_folder *folder, const char *path, ls_bytes content)
{
    int descriptor = ls_folder_open_file(folder, path, O_RDONLY, 0);
    if (descriptor < 0)
        return false;
    ls_file_view view;
    bool same =
        ls_file_view_open(&view, descriptor, (ls_bytes){0}) && ls_bytes_equal(view.bytes, content);
    ls_file_view_close(&view);
    close(descriptor);
    return same;
}

bool ls_content_store_put(ls_content_store *store, const ls_digest *digest, ls_bytes content,
                          ls_error *error)
{
    ls_file_name name = ls_content_file_name(store->folder, digest);
    uv_mutex_lock(&store->disk);
    bool stored = content.size == 0 || is_stored(store->folder, name.text, content) ||
                  ls_folder_replace(store->folder, name.text, content, 0600, error);
    if (stored)
        ls_content_store_hold(store, digest);
    uv_mutex_unlock(&store->disk);
    return stored || LS_FAIL(error, "the content cannot be stored: %s", error->text);
}

/* The stored contents that nothing has yet been found to need. */
typedef struct search {
    ls_content_store *store;
    ls_digest *unused;
    size_t count, capacity;
    const char *subfolder;
} search;

static void add_if_unheld(void *context, const char *name)
{
    search *s = context;
    ls_digest digest;
    size_t size;
    if (sodium_hex2bin(digest.bytes, sizeof digest.bytes, name, strlen(name), NULL, &size, NULL) ||
        size != sizeof digest.bytes || is_held(s->store, &digest))
        return;
    s->unused = ls_grow(s->unused, &s->capacity, s->count + 1, sizeof digest);
    s->unused[s->count++] = digest;
}

/* A journal that cannot be read may need any of them. */
static void spare_needed(void *context, const char *name)
{
    search *s = context;
    const char *suffix = strrchr(name, '.');
    if (s->count == 0 || !suffix || strcmp(suffix, ".lsj") != 0)
        return;
    const ls_folder *folder = s->store->folder;
    ls_file_name path = ls_folder_file(folder, "%s/%s", s->subfolder, name);
    uint8_t start[LS_JOURNAL_OPENING_BYTES];
    int descriptor = ls_folder_open_file(folder, path.text, O_RDONLY, 0);
    ssize_t size = descriptor < 0 ? -1 : read(descriptor, start, sizeof start);
    if (size < 0 && errno != ENOENT)
        s->count = 0;
    if (descriptor >= 0)
        close(descriptor);
    for (size_t i = s->count; size > 0 && i-- > 0;)
        if (ls_journal_needs_content((ls_bytes){start, (size_t)size}, &s->unused[i]))
            s->unused[i] = s->unused[--s->count];
}

void ls_content_store_remove_unused(ls_content_store *store)
{
    /* In the order in which a journal moves, so that one is not missed on its way. */
    static const char *const subfolders[] = {"journals", "set-aside"};
    uv_mutex_lock(&store->disk);
    uv_mutex_lock(&store->lock);
    store->released = false;
    uv_mutex_unlock(&store->lock);

    search s = {store};
    ls_folder_each_file(store->folder, LS_CONTENT_SUBFOLDER, add_if_unheld, &s);
    for (size_t i = 0; i < LS_COUNT(subfolders) && s.count > 0; i++) {
        s.subfolder = subfolders[i];
        if (!ls_folder_each_file(store->folder, s.subfolder, spare_needed, &s) && errno != ENOENT)
            s.count = 0;
    }
    for (size_t i = 0; i < s.count; i++)
        if (!is_held(store, &s.unused[i]))
            ls_folder_remove(store->folder, ls_content_file_name(store->folder, &s.unused[i]).text);
    uv_mutex_unlock(&store->disk);
    free(s.unused);
}

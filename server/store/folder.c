#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */
#include "store/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "replay/file.h"

enum { MAX_ROOM_ID_BYTES = 31 };

ls_file_name ls_folder_default(void)
{
    ls_file_name name = {""};
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    if (state && state[0] == '/')
        snprintf(name.text, sizeof name.text, "%s/lockstep", state);
    else if (home && home[0])
        snprintf(name.text, sizeof name.text, "%s/.local/state/lockstep", home);
    return name;
}

ls_file_name ls_folder_file(const ls_folder *folder, const char *format, ...)
{
    ls_file_name name;
    size_t size = (size_t)snprintf(name.text, sizeof name.text, "%s/", folder->path);
    va_list args;
    va_start(args, format);
    vsnprintf(name.text + size, sizeof name.text - size, format, args);
    va_end(args);
    return name;
}

static bool make_folders(ls_file_name path, ls_error *error)
{
    size_t length = strlen(path.text);
    for (size_t i = 1; i <= length; i++) {
        if (i < length && path.text[i] != '/')
            continue;
        path.text[i] = '\0';
        if (mkdir(path.text, 0700) == 0)
            ls_folder_sync_name(NULL, path.text);
        else if (errno != EEXIST)
            return LS_FAIL(error, "cannot make the folder %s: %s", path.text, strerror(errno));
        path.text[i] = '/';
    }
    return true;
}

static bool open_lock(ls_folder *folder, ls_error *error)
{
    folder->descriptor = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder->descriptor < 0)
        return LS_FAIL(error, "%s: %s", folder->path, strerror(errno));
    ls_file_name name = ls_folder_file(folder, "lock");
    folder->lock = ls_folder_open_file(folder, name.text, O_RDWR | O_CREAT, 0600);
    if (folder->lock >= 0)
        return true;
    ls_error_set(error, "%s: %s", name.text, strerror(errno));
    close(folder->descriptor);
    return false;
}

/* The kernel releases a lock however its holder ends, so there is never a stale one. The folder
 * itself is locked too, where the file system can, since its files may be deleted. */
static bool take_lock(ls_folder *folder, ls_error *error)
{
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0) {
        if (flock(folder->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
            return LS_FAIL(error,
                           "%s is in use by another lockstepd, though its lock file was deleted; "
                           "stop that one first",
                           folder->path);
        if (ftruncate(folder->lock, 0) == 0)
            dprintf(folder->lock, "%d\n", getpid());
        return true;
    }
    if (errno != EWOULDBLOCK)
        return LS_FAIL(error, "cannot lock %s/lock: %s", folder->path, strerror(errno));
    char holder[16] = "";
    int digits = read(folder->lock, holder, sizeof holder - 1) > 0 ? (int)strcspn(holder, "\n") : 0;
    return LS_FAIL(error, "%s is in use by another lockstepd (process %.*s); stop that one first",
                   folder->path, digits, holder);
}

typedef struct subfolder_of {
    const ls_folder *folder;
    const char *name;
} subfolder_of;

static void remove_if_partial(void *context, const char *name)
{
    const subfolder_of *in = context;
    const char *suffix = strrchr(name, '.');
    if (suffix && strcmp(suffix, ".partial") == 0)
        ls_folder_remove(in->folder, ls_folder_file(in->folder, "%s/%s", in->name, name).text);
}

/* A crash may have left part of a journal's copy or of a content. Part of a replay is written over
 * when its journal is found. */
static bool prepare_subfolders(const ls_folder *folder, ls_error *error)
{
    static const char *const tidied[] = {"journals", LS_CONTENT_SUBFOLDER};
    for (size_t i = 0; i < LS_COUNT(tidied); i++) {
        if (!make_folders(ls_folder_file(folder, "%s", tidied[i]), error))
            return false;
        ls_folder_each_file(folder, tidied[i], remove_if_partial,
                            &(subfolder_of){folder, tidied[i]});
    }
    return make_folders(ls_folder_file(folder, "replays"), error);
}

bool ls_folder_open(ls_folder *folder, const char *path, ls_error *error)
{
    *folder = (ls_folder){.lock = -1};
    ls_file_name name;
    ls_text_copy(name.text, sizeof name.text, path);
    if (!make_folders(name, error))
        return false;
    if (!realpath(path, name.text))
        return LS_FAIL(error, "'%s': %s", path, strerror(errno));
    if (strlen(name.text) >= sizeof folder->path)
        return LS_FAIL(error, "the path is longer than %zu bytes", sizeof folder->path - 1);
    ls_text_copy(folder->path, sizeof folder->path, name.text);
    if (open_lock(folder, error) && take_lock(folder, error) && prepare_subfolders(folder, error))
        return true;
    ls_folder_close(folder);
    return false;
}

void ls_folder_close(ls_folder *folder)
{
    if (folder->lock < 0)
        return;
    close(folder->descriptor);
    close(folder->lock);
    folder->lock = -1;
}

static int descriptor_of(const ls_folder *folder)
{
    return folder ? folder->descriptor : AT_FDCWD;
}

const char *ls_folder_relative(const ls_folder *folder, const char *path)
{
    return folder ? path + strlen(folder->path) + 1 : path;
}

int ls_folder_open_file(const ls_folder *folder, const char *path, int flags, unsigned mode)
{
    return openat(descriptor_of(folder), ls_folder_relative(folder, path), flags | O_CLOEXEC, mode);
}

bool ls_folder_stat(const ls_folder *folder, const char *path, struct stat *status)
{
    return fstatat(descriptor_of(folder), ls_folder_relative(folder, path), status, 0) == 0;
}

bool ls_folder_rename(const ls_folder *folder, const char *path, const char *new_path)
{
    return renameat(descriptor_of(folder), ls_folder_relative(folder, path), descriptor_of(folder),
                    ls_folder_relative(folder, new_path)) == 0;
}

bool ls_folder_remove(const ls_folder *folder, const char *path)
{
    return unlinkat(descriptor_of(folder), ls_folder_relative(folder, path), 0) == 0;
}

void ls_folder_sync_name(const ls_folder *folder, const char *path)
{
    ls_file_name name;
    ls_text_copy(name.text, sizeof name.text, ls_folder_relative(folder, path));
    int descriptor =
        openat(descriptor_of(folder), dirname(name.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

bool ls_folder_each_file(const ls_folder *folder, const char *subfolder,
                         void (*visit)(void *context, const char *name), void *context)
{
    struct dirent **entries = NULL;
    int count = scandirat(folder->descriptor, subfolder, &entries, NULL, alphasort);
    if (count < 0)
        return false;
    for (int i = 0; i < count; i++) {
        visit(context, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool ls_is_room_id(const char *text)
{
    size_t size = strspn(text, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_");
    return size > 0 && size <= MAX_ROOM_ID_BYTES && !text[size];
}

typedef struct room_visitor {
    const char *suffix;
    void (*visit)(void *context, const char *room);
    void *context;
} room_visitor;

static void visit_if_room(void *context, const char *name)
{
    const room_visitor *visitor = context;
    const char *dot = strchr(name, '.');
    char room[MAX_ROOM_ID_BYTES + 1] = "";
    if (!dot || dot - name > MAX_ROOM_ID_BYTES || strcmp(dot, visitor->suffix) != 0)
        return;
    memcpy(room, name, (size_t)(dot - name));
    if (ls_is_room_id(room))
        visitor->visit(visitor->context, room);
}

void ls_folder_each_room(const ls_folder *folder, const char *subfolder, const char *suffix,
                         void (*visit)(void *context, const char *room), void *context)
{
    ls_folder_each_file(folder, subfolder, visit_if_room, &(room_visitor){suffix, visit, context});
}

size_t ls_file_write(int descriptor, ls_bytes bytes)
{
    size_t done = 0;
    while (done < bytes.size) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno != EINTR)
            break;
    }
    return done;
}

static ls_file_name partial_name(const ls_new_file *file)
{
    ls_file_name partial;
    snprintf(partial.text, sizeof partial.text, "%.4087s.partial", file->name.text);
    return partial;
}

void ls_new_file_open(ls_new_file *file, const ls_folder *folder, const char *path, unsigned mode)
{
    file->folder = folder;
    ls_text_copy(file->name.text, sizeof file->name.text, path);
    ls_file_name partial = partial_name(file);
    ls_folder_remove(folder, partial.text);
    file->descriptor =
        ls_folder_open_file(folder, partial.text, O_WRONLY | O_CREAT | O_EXCL | O_APPEND, mode);
    file->cause = file->descriptor < 0 ? errno : 0;
}

static void write_new_file(void *context, const void *data, size_t size)
{
    ls_new_file *file = context;
    if (!file->cause && ls_file_write(file->descriptor, (ls_bytes){data, size}) < size)
        file->cause = errno;
}

ls_sink ls_new_file_sink(ls_new_file *file)
{
    return (ls_sink){write_new_file, file};
}

void ls_new_file_sync(ls_new_file *file)
{
    if (!file->cause && fsync(file->descriptor) != 0)
        file->cause = errno;
}

bool ls_new_file_commit(ls_new_file *file, ls_error *error)
{
    ls_file_name partial = partial_name(file);
    ls_new_file_sync(file);
    if (!file->cause && !ls_folder_rename(file->folder, partial.text, file->name.text))
        file->cause = errno;
    if (file->cause) {
        ls_folder_remove(file->folder, partial.text);
        return LS_FAIL(error, "%s: %s", file->name.text, strerror(file->cause));
    }
    ls_folder_sync_name(file->folder, file->name.text);
    return true;
}

bool ls_folder_replace(const ls_folder *folder, const char *path, ls_bytes contents, unsigned mode,
                       ls_error *error)
{
    ls_new_file file;
    ls_new_file_open(&file, folder, path, mode);
    write_new_file(&file, contents.data, contents.size);
    bool replaced = ls_new_file_commit(&file, error);
    if (file.descriptor >= 0)
        close(file.descriptor);
    return replaced;
}

bool ls_file_replace(const char *path, ls_bytes contents, unsigned mode, ls_error *error)
{
    return ls_folder_replace(NULL, path, contents, mode, error);
}

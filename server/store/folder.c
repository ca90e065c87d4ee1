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
            ls_file_sync_name(path.text);
        else if (errno != EEXIST)
            return LS_FAIL(error, "cannot make the folder %s: %s", path.text, strerror(errno));
        path.text[i] = '/';
    }
    return true;
}

/* The kernel releases the lock however its holder ends, so there is never a stale one. */
static bool take_lock(ls_folder *folder, ls_error *error)
{
    ls_file_name name = ls_folder_file(folder, "lock");
    folder->lock = open(name.text, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (folder->lock < 0)
        return LS_FAIL(error, "%s: %s", name.text, strerror(errno));
    if (flock(folder->lock, LOCK_EX | LOCK_NB) == 0) {
        if (ftruncate(folder->lock, 0) == 0)
            dprintf(folder->lock, "%d\n", getpid());
        return true;
    }
    if (errno != EWOULDBLOCK)
        return LS_FAIL(error, "cannot lock %s: %s", name.text, strerror(errno));
    char holder[16] = "";
    int digits = read(folder->lock, holder, sizeof holder - 1) > 0 ? (int)strcspn(holder, "\n") : 0;
    return LS_FAIL(error, "%s is in use by another lockstepd (process %.*s); stop that one first",
                   folder->path, digits, holder);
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
    if (take_lock(folder, error) && make_folders(ls_folder_file(folder, "journals"), error) &&
        make_folders(ls_folder_file(folder, "replays"), error))
        return true;
    ls_folder_close(folder);
    return false;
}

void ls_folder_close(ls_folder *folder)
{
    if (folder->lock >= 0)
        close(folder->lock);
    folder->lock = -1;
}

bool ls_is_room_id(const char *text)
{
    size_t size = strspn(text, "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_");
    return size > 0 && size <= MAX_ROOM_ID_BYTES && !text[size];
}

void ls_folder_each_room(const ls_folder *folder, const char *subfolder, const char *suffix,
                         void (*visit)(void *context, const char *room), void *context)
{
    struct dirent **entries = NULL;
    int count = scandir(ls_folder_file(folder, "%s", subfolder).text, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        char *name = entries[i]->d_name, *dot = strchr(name, '.');
        if (dot && strcmp(dot, suffix) == 0) {
            *dot = '\0';
            if (ls_is_room_id(name))
                visit(context, name);
        }
        free(entries[i]);
    }
    free(entries);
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

void ls_file_sync_name(const char *path)
{
    ls_file_name name;
    ls_text_copy(name.text, sizeof name.text, path);
    int descriptor = open(dirname(name.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
        return;
    fsync(descriptor);
    close(descriptor);
}

bool ls_file_replace(const char *path, ls_bytes contents, unsigned mode, ls_error *error)
{
    ls_file_name partial;
    snprintf(partial.text, sizeof partial.text, "%s.partial", path);
    unlink(partial.text);
    int descriptor = open(partial.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (descriptor < 0)
        return LS_FAIL(error, "%s: %s", path, strerror(errno));
    bool replaced = ls_file_write(descriptor, contents) == contents.size &&
                    fsync(descriptor) == 0 && rename(partial.text, path) == 0;
    if (replaced) {
        ls_file_sync_name(path);
    } else {
        ls_error_set(error, "%s: %s", path, strerror(errno));
        unlink(partial.text);
    }
    close(descriptor);
    return replaced;
}

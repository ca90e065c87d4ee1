/* Makes one change to a notes file. A note is found by what it says, in the file as it is now, so
 * whatever else a designer has changed there meanwhile is kept. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/json.h"
#include "builtin/content/splice.h"
#include "builtin/content/world/notes.h"
#include "builtin/content/world/notes_internal.h"
#include "document/encoding.h"

#define BOM "\xef\xbb\xbf"

typedef struct note_edit {
    const char *world;
    const ls_node *from, *to; /* either may be NULL */
} note_edit;

typedef struct notes_file {
    ls_buffer path;
    ls_buffer bytes; /* as they were read; none if there is no such file yet */
    ls_buffer text;
} notes_file;

static note_edit read_edit(const ls_node *node)
{
    ls_object body = ls_object_of(node);
    const ls_node *world = ls_require(&body, "world");
    note_edit edit = {ls_as_text(world, "?")};
    edit.from = ls_get(&body, "from");
    edit.to = ls_get(&body, "to");
    ls_object_done(&body);
    ls_note_of(edit.from);
    ls_note_of(edit.to);
    if (node && !edit.from && !edit.to)
        ls_fault(node, "nothing is changed; give 'from', 'to' or both");
    if (!edit.world[0] || strlen(edit.world) > LS_MAX_NAME_BYTES || !ls_text_is_plain(edit.world) ||
        ls_find_word("note|$schema", edit.world, false) >= 0)
        ls_fault(world, "no world can be called '%.80s'; choose another name", edit.world);
    return edit;
}

static void print_point(ls_buffer *out, ls_vec at)
{
    ls_print(out, "[%s, %s]", ls_decimal_of_fixed(at.x).text, ls_decimal_of_fixed(at.y).text);
}

static void set_text(ls_buffer *text, size_t object, const char *key, const char *value)
{
    ls_buffer json = {0};
    ls_json_string(&json, NULL, value);
    ls_splice_set(text, object, key, ls_buffer_text(&json));
    ls_buffer_free(&json);
}

static void add_note(ls_buffer *text, size_t list, ls_note note)
{
    ls_buffer json = {0};
    ls_print(&json, "{\"at\": ");
    print_point(&json, note.at);
    ls_print(&json, "}");
    set_text(&json, 0, "text", note.text);
    if (note.layer[0])
        set_text(&json, 0, "layer", note.layer);
    if (note.hides)
        ls_splice_set(&json, 0, "hides", "true");
    ls_splice_append(text, list, ls_buffer_text(&json));
    ls_buffer_free(&json);
}

static void change_note(ls_buffer *text, size_t object, ls_note from, ls_note to)
{
    ls_buffer point = {0};
    print_point(&point, to.at);
    if (!ls_within(from.at, to.at, 0))
        ls_splice_set(text, object, "at", ls_buffer_text(&point));
    ls_buffer_free(&point);
    if (strcmp(from.text, to.text) != 0)
        set_text(text, object, "text", to.text);
    if (strcmp(from.layer, to.layer) == 0)
        return;
    if (to.layer[0])
        set_text(text, object, "layer", to.layer);
    else
        ls_splice_remove(text, object, ls_splice_member(text, object, "layer"));
}

/* The file's document, or NULL if it has faults. */
static ls_document *parse(notes_file *file, ls_faults *faults)
{
    ls_document *document =
        ls_document_parse(ls_buffer_text(&file->path), ls_buffer_bytes(&file->text), faults);
    if (document && ls_object_of(&document->root).node)
        return document;
    ls_document_free(document);
    return NULL;
}

static bool is_an_earlier_folders(const ls_notes *notes, const char *world, ls_note note)
{
    ls_definitions lists = ls_notes_on(notes, world);
    bool found = false;
    for (const ls_definition *list = lists.at; list < lists.at + lists.count; list++)
        found |= (size_t)list->folder + 1 < notes->compiler.folders->count &&
                 ls_find_note(list->node, note) && !ls_note_is_hidden(&lists, list, note);
    free(lists.at);
    return found;
}

static bool apply(notes_file *file, ls_notes *notes, const note_edit *edit, ls_error *error)
{
    ls_buffer *text = &file->text;
    const ls_node *root = ls_keep(&notes->compiler, parse(file, &notes->faults));
    const ls_node *listed = ls_member(root, edit->world);
    ls_note from = ls_note_of(edit->from), to = ls_note_of(edit->to);
    const ls_node *old = edit->from ? ls_find_note(listed, from) : NULL;
    from.hides = edit->from && is_an_earlier_folders(notes, edit->world, from);
    ls_as_array(listed, UINT32_MAX);
    if (!ls_notes_are_sound(&notes->faults, error))
        return false;
    if (edit->from && !old && !from.hides)
        return LS_FAIL(error, "that note has been changed or removed meanwhile, in %s",
                       ls_buffer_text(&file->path));
    if (!listed)
        ls_splice_set(text, ls_splice_root(text), edit->world, "[]");

    size_t list = ls_splice_member(text, ls_splice_root(text), edit->world);
    size_t object = old ? ls_splice_item(text, list, (uint32_t)(old - listed->items)) : 0;
    if (from.hides)
        add_note(text, list, from);
    if (old && edit->to)
        change_note(text, object, from, to);
    else if (edit->to)
        add_note(text, list, to);
    else if (old)
        ls_splice_remove(text, list, object);
    return true;
}

static void take_main_file(ls_compiler *compiler, const char *path, const char *stem, void *found)
{
    if (ls_has_extension(path, ".json") && ls_file_is_called(compiler, path, stem, "notes"))
        *(const char **)found = path;
}

/* The file that has the note, or else the world's last list, or else notes.json. */
static void choose_path(notes_file *file, ls_notes *notes, const note_edit *edit)
{
    ls_compiler *compiler = &notes->compiler;
    const char *path = NULL;
    compiler->folder = (int32_t)compiler->folders->count - 1;
    ls_each_file(compiler, "", take_main_file, (void *)&path);
    ls_definitions lists = ls_notes_on(notes, edit->world);
    for (size_t i = 0; i < lists.count; i++) {
        if (lists.at[i].folder != compiler->folder)
            continue;
        path = lists.at[i].node->document->path;
        if (edit->from && ls_find_note(lists.at[i].node, ls_note_of(edit->from)))
            break;
    }
    free(lists.at);
    if (path)
        ls_print(&file->path, "%s", path);
    else
        ls_print(&file->path, "%s/notes.json", compiler->folders->at[compiler->folder]);
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* A link could lead out of the folder, and replacing one would cut it. */
static bool is_own(notes_file *file, const char *folder, ls_error *error)
{
    const char *path = ls_buffer_text(&file->path);
    ls_buffer subfolder = {0};
    ls_print(&subfolder, "%s/notes", folder);
    bool nested = strchr(path + strlen(folder) + 1, '/') != NULL;
    bool linked = is_link(path) || (nested && is_link(ls_buffer_text(&subfolder)));
    ls_buffer_free(&subfolder);
    return !linked || LS_FAIL(error, "%s is behind a symbolic link; edit it by hand", path);
}

static bool read_if_there(const char *path, ls_buffer *bytes, ls_error *error)
{
    return access(path, F_OK) != 0 || ls_file_read(path, LS_MAX_FILE_BYTES, bytes, error);
}

static bool load(notes_file *file, ls_faults *faults, ls_error *error)
{
    const char *path = ls_buffer_text(&file->path);
    if (!read_if_there(path, &file->bytes, error))
        return false;
    if (access(path, F_OK) == 0)
        ls_decode_file(path, ls_buffer_bytes(&file->bytes), NULL, &file->text, faults);
    else
        ls_print(&file->text, "{}\n");
    return ls_notes_are_sound(faults, error);
}

/* In UTF-8, with a BOM and carriage returns if the file had them. */
static void encode(const notes_file *file, ls_buffer *out)
{
    const ls_buffer *old = &file->bytes;
    if (old->size >= strlen(BOM) && memcmp(old->data, BOM, strlen(BOM)) == 0)
        ls_print(out, BOM);
    bool returns = old->size > 0 && memchr(old->data, '\r', old->size);
    for (size_t i = 0; i < file->text.size; i++) {
        if (returns && file->text.data[i] == '\n')
            ls_write_u8(out, '\r');
        ls_write_u8(out, file->text.data[i]);
    }
}

/* Writes what is to replace `path`, with the same permissions. */
static bool write_beside(const char *temporary, const char *path, ls_bytes bytes)
{
    unlink(temporary); /* a crash may have left one */
    int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return false;
    struct stat old;
    errno = ENOSPC; /* for a short write */
    bool written = write(descriptor, bytes.data, bytes.size) == (ssize_t)bytes.size &&
                   (stat(path, &old) != 0 || fchmod(descriptor, old.st_mode & 0777) == 0) &&
                   fsync(descriptor) == 0;
    return close(descriptor) == 0 && written;
}

static bool cannot_write(const char *path, ls_error *error)
{
    return LS_FAIL(error, "%s cannot be written: %s", path, strerror(errno));
}

static bool is_unchanged(notes_file *file, ls_error *error)
{
    const char *path = ls_buffer_text(&file->path);
    ls_buffer now = {0};
    bool same = read_if_there(path, &now, error) &&
                (ls_bytes_equal(ls_buffer_bytes(&now), ls_buffer_bytes(&file->bytes)) ||
                 LS_FAIL(error, "%s was saved by someone else just now; try again", path));
    ls_buffer_free(&now);
    return same;
}

static bool store(notes_file *file, ls_error *error)
{
    const char *path = ls_buffer_text(&file->path), *name = strrchr(path, '/') + 1;
    if (file->bytes.size > 0 && access(path, W_OK) != 0)
        return cannot_write(path, error);
    ls_buffer hidden = {0}, bytes = {0};
    ls_print(&hidden, "%.*s.%s.%d", (int)(name - path), path, name, (int)getpid());
    const char *temporary = ls_buffer_text(&hidden);
    encode(file, &bytes);
    bool stored =
        (write_beside(temporary, path, ls_buffer_bytes(&bytes)) || cannot_write(path, error)) &&
        is_unchanged(file, error) && (rename(temporary, path) == 0 || cannot_write(path, error));
    if (!stored)
        unlink(temporary);
    ls_buffer_free(&hidden);
    ls_buffer_free(&bytes);
    return stored;
}

bool ls_content_edit_note(const ls_words *folders, ls_bytes edit, ls_error *error)
{
    ls_notes notes;
    ls_notes_open(&notes, folders);
    note_edit wanted =
        read_edit(ls_keep(&notes.compiler, ls_document_parse("the edit", edit, &notes.faults)));
    notes_file file = {0};
    choose_path(&file, &notes, &wanted);
    bool done = is_own(&file, folders->at[folders->count - 1], error) &&
                load(&file, &notes.faults, error) && apply(&file, &notes, &wanted, error) &&
                store(&file, error);
    ls_buffer_free(&file.path);
    ls_buffer_free(&file.bytes);
    ls_buffer_free(&file.text);
    ls_notes_close(&notes);
    return done;
}

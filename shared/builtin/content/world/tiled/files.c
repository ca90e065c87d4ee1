/* A map's files, and the tiles that their global ids stand for. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "builtin/content/world/tiled/tiled.h"

bool ls_tiled_inherit(ls_tiled_map *map, const ls_node *place, size_t values)
{
    if (map->inherited > LS_TILED_MOST_INHERITED)
        return false;
    map->inherited += values;
    if (map->inherited > LS_TILED_MOST_INHERITED)
        ls_fault(place,
                 "with what its objects inherit, this map has more values than the limit of %d; "
                 "split it",
                 LS_TILED_MOST_INHERITED);
    return map->inherited <= LS_TILED_MOST_INHERITED;
}

/* Tiled 1.9 alone writes "class" for "type". */
const char *ls_tiled_class(const ls_node *node)
{
    const char *class = ls_as_text(ls_member(node, "class"), "");
    return *class ? class : ls_as_text(ls_member(node, "type"), "");
}

static int by_gid(const void *left, const void *right)
{
    const ls_gid_entry *a = left, *b = right;
    return (a->gid > b->gid) - (a->gid < b->gid);
}

static void add_entry(ls_gid_index *index, uint32_t gid, const ls_node *node)
{
    index->at = ls_grow(index->at, &index->capacity, index->count + 1, sizeof *index->at);
    index->at[index->count++] = (ls_gid_entry){gid, node};
}

const ls_gid_entry *ls_gid_find(const ls_gid_index *index, uint32_t gid)
{
    size_t low = 0;
    for (size_t high = index->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (index->at[middle].gid <= gid)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &index->at[low - 1] : NULL;
}

ls_tile ls_tile_of(const ls_tiled_file *file, uint32_t gid)
{
    uint32_t bare = gid & ~LS_GID_FLAGS;
    const ls_gid_entry *tileset = ls_gid_find(&file->tilesets, bare),
                       *tile = ls_gid_find(&file->tiles, bare);
    return (ls_tile){tileset ? tileset->node : NULL, tile && tile->gid == bare ? tile->node : NULL,
                     gid};
}

/* Before Tiled 1.2, `tiles` was an object with their ids as its keys. */
static void index_tiles(ls_tiled_map *map, ls_tiled_file *file, const ls_gid_entry *tileset)
{
    const ls_node *tiles = ls_member(tileset->node, "tiles");
    bool is_last = tileset + 1 == file->tilesets.at + file->tilesets.count;
    uint32_t end = is_last ? ~LS_GID_FLAGS : tileset[1].gid;
    LS_EACH_OF(tile, tiles, tiles && tiles->count && ls_tiled_inherit(map, tiles, tiles->count)) {
        int64_t id = ls_as_int(ls_member(tile, "id"), 0, INT32_MAX, 0);
        if ((tiles->kind != LS_NODE_OBJECT || ls_parse_integer(tile->key, 0, INT32_MAX, &id)) &&
            tileset->gid + id < end)
            add_entry(&file->tiles, tileset->gid + (uint32_t)id, tile);
    }
}

static const ls_node *read_document(ls_compiler *compiler, const char *path)
{
    ls_buffer bytes = {0};
    ls_document *document = NULL;
    bool xml = ls_has_extension(path, ".tmx") || ls_has_extension(path, ".tsx") ||
               ls_has_extension(path, ".tx") || ls_has_extension(path, ".xml");
    if (ls_document_bytes(path, &bytes, compiler->faults))
        document = (xml ? ls_tmx_parse : ls_document_parse_file)(path, ls_buffer_bytes(&bytes),
                                                                 compiler->faults);
    ls_buffer_free(&bytes);
    if (document)
        document->foreign = true;
    return ls_keep(compiler, document);
}

static const ls_node *read_named(ls_tiled_map *map, const ls_node *name, const char *path,
                                 ls_severity if_missing)
{
    struct stat file;
    ls_sources_add(map->compiler->sources, path);
    const char *cause = stat(path, &file) != 0   ? strerror(errno)
                        : !S_ISREG(file.st_mode) ? "it is not a file"
                                                 : NULL;
    if (!cause)
        return read_document(map->compiler, path);
    if (if_missing == LS_ERROR)
        ls_fault(name, "cannot read %s: %s; put it there, or correct the path", path, cause);
    else
        ls_warn(name, "cannot read %s: %s; until it is there, its tiles are only art", path, cause);
    return NULL;
}

/* `is_new` tells whether this call read it. */
static ls_tiled_file *find_or_read(ls_tiled_map *map, const ls_node *name, ls_severity if_missing,
                                   bool *is_new)
{
    const char *relative = ls_as_text(name, NULL);
    *is_new = false;
    if (!relative)
        return NULL;
    const char *beside = name->document->path, *slash = strrchr(beside, '/');
    ls_buffer path = {0};
    ls_print(&path, "%.*s%s", slash && *relative != '/' ? (int)(slash + 1 - beside) : 0, beside,
             relative);
    ls_tiled_file *file = map->files;
    while (file && strcmp(file->path, ls_buffer_text(&path)) != 0)
        file = file->earlier;
    if (!file && map->file_count++ == LS_TILED_MOST_FILES)
        ls_fault(name, "this map uses more files than the limit of %d; split it",
                 LS_TILED_MOST_FILES);
    if (!file && map->file_count <= LS_TILED_MOST_FILES) {
        file = ls_alloc(1, sizeof *file);
        *file = (ls_tiled_file){ls_strdup(ls_buffer_text(&path)), .earlier = map->files};
        file->root = read_named(map, name, file->path, if_missing);
        map->files = file;
        *is_new = true;
    }
    ls_buffer_free(&path);
    return file && file->root ? file : NULL;
}

/* A map plays without its art, so a tileset that is not there is only a warning. */
static void add_tileset(ls_tiled_map *map, ls_tiled_file *file, const ls_node *use)
{
    const ls_node *source = ls_member(use, "source");
    const ls_tiled_file *own = find_or_read(map, source, LS_WARNING, &(bool){0});
    add_entry(&file->tilesets, (uint32_t)ls_as_int(ls_member(use, "firstgid"), 0, INT32_MAX, 1),
              own      ? own->root
              : source ? NULL
                       : use);
}

const ls_tiled_file *ls_tiled_open(ls_tiled_map *map, const ls_node *name)
{
    bool is_new;
    ls_tiled_file *file = find_or_read(map, name, LS_ERROR, &is_new);
    if (!file || !is_new)
        return file;
    const ls_node *tilesets = ls_member(file->root, "tilesets");
    LS_EACH_ITEM(use, tilesets) {
        add_tileset(map, file, use);
    }
    if (ls_member(file->root, "tileset"))
        add_tileset(map, file, ls_member(file->root, "tileset"));
    if (file->tilesets.count)
        qsort(file->tilesets.at, file->tilesets.count, sizeof(ls_gid_entry), by_gid);
    for (size_t i = 0; i < file->tilesets.count; i++)
        index_tiles(map, file, &file->tilesets.at[i]);
    if (file->tiles.count)
        qsort(file->tiles.at, file->tiles.count, sizeof(ls_gid_entry), by_gid);
    return file;
}

void ls_tiled_close_files(ls_tiled_map *map)
{
    while (map->files) {
        ls_tiled_file *file = map->files;
        map->files = file->earlier;
        free(file->path);
        free(file->tilesets.at);
        free(file->tiles.at);
        free(file);
    }
}

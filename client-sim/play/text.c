#include "play/text.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stdio.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

enum { MAX_FACES = 8, KEPT_STRINGS = 512, MAX_TEXT_BYTES = 512 };

typedef struct face {
    TTF_Font *font;
    FcPattern *found;
    FcCharSet *characters; /* belongs to `found` */
    bool bold;
} face;

/* A string as it was last set, in white. */
typedef struct setting {
    uint64_t key, used;
    SDL_Texture *texture;
    int width, height;
} setting;

struct ls_fonts {
    SDL_Renderer *renderer;
    FcConfig *config;
    face faces[MAX_FACES];
    size_t face_count;
    setting settings[KEPT_STRINGS];
    uint64_t uses;
};

static FcCharSet *characters_of(const char *text)
{
    FcCharSet *set = FcCharSetCreate();
    uint32_t character;
    for (size_t size; (size = ls_utf8_decode(ls_bytes_of_text(text), &character)); text += size)
        if (character > ' ')
            FcCharSetAddChar(set, character);
    return set;
}

static FcPattern *find_font(const ls_fonts *fonts, const FcCharSet *wanted, bool bold)
{
    FcPattern *pattern = FcNameParse((const FcChar8 *)"Inter,sans-serif:scalable=true:color=false");
    FcPatternAddInteger(pattern, FC_WEIGHT, bold ? FC_WEIGHT_BOLD : FC_WEIGHT_MEDIUM);
    FcPatternAddCharSet(pattern, FC_CHARSET, wanted);
    FcConfigSubstitute(fonts->config, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    FcResult result;
    FcPattern *found = FcFontMatch(fonts->config, pattern, &result);
    FcPatternDestroy(pattern);
    return found;
}

/* NULL if no font has all that is wanted. */
static const face *open_face(ls_fonts *fonts, const FcCharSet *wanted, bool bold)
{
    if (fonts->face_count == MAX_FACES)
        return NULL;
    face opened = {.found = find_font(fonts, wanted, bold), .bold = bold};
    if (!opened.found)
        return NULL;
    FcChar8 *path;
    int index = 0;
    FcPatternGetInteger(opened.found, FC_INDEX, 0, &index);
    if (FcPatternGetString(opened.found, FC_FILE, 0, &path) == FcResultMatch &&
        FcPatternGetCharSet(opened.found, FC_CHARSET, 0, &opened.characters) == FcResultMatch &&
        FcCharSetIsSubset(wanted, opened.characters))
        opened.font = TTF_OpenFontIndex((const char *)path, 16, index);
    if (!opened.font) {
        FcPatternDestroy(opened.found);
        return NULL;
    }
    TTF_SetFontHinting(opened.font, TTF_HINTING_LIGHT_SUBPIXEL);
    fonts->faces[fonts->face_count] = opened;
    return &fonts->faces[fonts->face_count++];
}

static const face *face_for(ls_fonts *fonts, const char *text, bool bold)
{
    FcCharSet *wanted = characters_of(text);
    const face *chosen = NULL;
    for (size_t i = 0; i < fonts->face_count && !chosen; i++)
        if (fonts->faces[i].bold == bold && FcCharSetIsSubset(wanted, fonts->faces[i].characters))
            chosen = &fonts->faces[i];
    if (!chosen)
        chosen = open_face(fonts, wanted, bold);
    FcCharSetDestroy(wanted);
    return chosen;
}

bool ls_fonts_cover(ls_fonts *fonts, const char *text)
{
    return face_for(fonts, text, false) != NULL;
}

ls_fonts *ls_fonts_open(SDL_Renderer *renderer, ls_error *error)
{
    if (TTF_Init() != 0) {
        ls_error_set(error, "SDL_ttf cannot start: %s", TTF_GetError());
        return NULL;
    }
    ls_fonts *fonts = ls_alloc(1, sizeof *fonts);
    fonts->renderer = renderer;
    fonts->config = FcInitLoadConfigAndFonts();
    if (fonts->config && face_for(fonts, "Aa0", false) && face_for(fonts, "Aa0", true))
        return fonts;
    ls_fonts_close(fonts);
    ls_error_set(error, "no font was found; install one, such as Debian's fonts-wqy-microhei");
    return NULL;
}

void ls_fonts_close(ls_fonts *fonts)
{
    if (!fonts)
        return;
    for (size_t i = 0; i < KEPT_STRINGS; i++)
        if (fonts->settings[i].texture)
            SDL_DestroyTexture(fonts->settings[i].texture);
    for (size_t i = 0; i < fonts->face_count; i++) {
        TTF_CloseFont(fonts->faces[i].font);
        FcPatternDestroy(fonts->faces[i].found);
    }
    if (fonts->config)
        FcConfigDestroy(fonts->config);
    FcFini();
    TTF_Quit();
    free(fonts);
}

static void set_string(ls_fonts *fonts, setting *slot, const char *text, int size, int wrap,
                       bool bold)
{
    ls_buffer plain = {0};
    ls_print_plain(&plain, ls_bytes_of_text(text), wrap > 0);
    text = ls_buffer_text(&plain);
    const face *chosen = face_for(fonts, text, bold);
    TTF_Font *font = (chosen ? chosen : &fonts->faces[bold])->font;
    TTF_SetFontSize(font, size);
    SDL_Surface *surface =
        wrap > 0 ? TTF_RenderUTF8_Blended_Wrapped(font, text, LS_RGB(0xffffff), (Uint32)wrap)
                 : TTF_RenderUTF8_Blended(font, text, LS_RGB(0xffffff));
    if (surface) {
        slot->texture = SDL_CreateTextureFromSurface(fonts->renderer, surface);
        slot->width = surface->w;
        slot->height = surface->h;
    }
    SDL_FreeSurface(surface);
    ls_buffer_free(&plain);
}

static const setting *setting_of(const ls_canvas *canvas, ls_style style, const char *whole)
{
    ls_fonts *fonts = canvas->fonts;
    char text[MAX_TEXT_BYTES];
    ls_text_copy(text, sizeof text, whole);
    int size = (int)lroundf(style.size * canvas->scale), wrap = (int)(style.wrap * canvas->scale);
    uint64_t key =
        ls_hash(ls_bytes_of_text(text), (uint64_t)wrap << 32 | (uint64_t)size << 1 | style.bold);
    setting *slot = &fonts->settings[0];
    for (size_t i = 0; i < KEPT_STRINGS && slot->key != key; i++)
        if (fonts->settings[i].key == key || fonts->settings[i].used < slot->used)
            slot = &fonts->settings[i];
    if (slot->key != key) {
        if (slot->texture)
            SDL_DestroyTexture(slot->texture);
        *slot = (setting){.key = key};
        set_string(fonts, slot, text, size, wrap, style.bold);
    }
    slot->used = ++fonts->uses;
    return slot;
}

static ls_point size_of(const ls_canvas *canvas, ls_style style, const setting *set)
{
    float width = (float)set->width / canvas->scale;
    return (ls_point){style.max_width > 0 ? fminf(width, style.max_width) : width,
                      (float)set->height / canvas->scale};
}

ls_point ls_measure_text(const ls_canvas *canvas, ls_style style, const char *text)
{
    return size_of(canvas, style, setting_of(canvas, style, text));
}

static void stamp(const ls_canvas *canvas, const setting *set, SDL_Rect where, SDL_Color color)
{
    SDL_SetTextureColorMod(set->texture, color.r, color.g, color.b);
    SDL_SetTextureAlphaMod(set->texture, color.a);
    SDL_RenderCopy(canvas->renderer, set->texture, &(SDL_Rect){0, 0, where.w, where.h}, &where);
}

ls_point ls_paint_text(const ls_canvas *canvas, ls_point at, ls_style style, const char *format,
                       ...)
{
    char text[2 * MAX_TEXT_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);

    const setting *set = setting_of(canvas, style, text);
    ls_point size = size_of(canvas, style, set);
    at = ls_shifted(at, -size.x * (float)style.align / 2, -size.y / 2);
    SDL_FRect seen = {-size.x, -size.y, canvas->width + size.x, canvas->height + size.y};
    if (!set->texture || !ls_box_holds(seen, at))
        return size;
    SDL_Rect where = {(int)lroundf(at.x * canvas->scale), (int)lroundf(at.y * canvas->scale),
                      (int)lroundf(size.x * canvas->scale), set->height};
    static const SDL_Point halo[] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}, {1, 1}};
    for (size_t i = 0; style.shadow && i < LS_COUNT(halo); i++)
        stamp(canvas, set, (SDL_Rect){where.x + halo[i].x, where.y + halo[i].y, where.w, where.h},
              (SDL_Color){8, 12, 16, style.color.a / 2});
    stamp(canvas, set, where, style.color);
    return size;
}

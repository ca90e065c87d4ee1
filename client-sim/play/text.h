/* Text in the system's fonts. Each string is set in the first face that has all its characters, so
 * Chinese needs only that some font on the machine covers it. */
#pragma once

#include "base/error.h"
#include "play/paint.h"

typedef struct ls_fonts ls_fonts;

ls_fonts *ls_fonts_open(SDL_Renderer *renderer, ls_error *error);
/* Before the renderer goes. Accepts NULL. */
void ls_fonts_close(ls_fonts *fonts);
/* False if some character would be drawn as an empty box. */
bool ls_fonts_cover(ls_fonts *fonts, const char *text);

typedef enum ls_align { LS_LEFT, LS_CENTRE, LS_RIGHT } ls_align;

typedef struct ls_style {
    float size;
    SDL_Color color;
    ls_align align;
    bool bold;
    bool shadow;     /* for text with no panel behind it */
    float wrap;      /* the width at which to break lines, or 0 */
    float max_width; /* the width at which to cut it off, or 0 */
} ls_style;

/* Both take any bytes, and give the size in points. `at.y` is the middle of the text. */
ls_point ls_measure_text(const ls_canvas *canvas, ls_style style, const char *text);
LS_PRINTF(4)
ls_point ls_paint_text(const ls_canvas *canvas, ls_point at, ls_style style, const char *format,
                       ...);

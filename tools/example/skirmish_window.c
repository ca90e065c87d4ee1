/* Plays Skirmish in a window. Drag a box round your units, and right-click where they should go.
 *
 *     cc skirmish_window.c skirmish.c $(pkg-config --cflags --libs lockstep sdl2) -o skirmish
 *     ./skirmish [TICKET | ADDRESS] */
#include <SDL.h>
#include <lockstep/client.h>
#include <stdio.h>
#include <string.h>

#include "skirmish.h"

enum { SCALE = 4 }; /* of the field, to a pixel */

typedef struct hand {
    uint32_t words[INPUT_WORDS]; /* the anchor is 0 while no box is being dragged */
    selection chosen;
    uint8_t order[MAX_ORDER_BYTES];
    size_t order_size; /* of one that the library has yet to accept */
} hand;

static void handle(hand *own, const SDL_Event *event, const skirmish *game, uint32_t seat)
{
    uint32_t *pointer = &own->words[WORD_POINTER], *anchor = &own->words[WORD_ANCHOR];
    bool down = event->type == SDL_MOUSEBUTTONDOWN, up = event->type == SDL_MOUSEBUTTONUP;
    if (event->type == SDL_MOUSEMOTION) {
        *pointer = point(event->motion.x * SCALE, event->motion.y * SCALE);
    } else if (down && event->button.button == SDL_BUTTON_RIGHT && own->chosen.count > 0) {
        own->order_size = write_order(&own->chosen, *pointer, own->order);
    } else if (down && event->button.button == SDL_BUTTON_LEFT) {
        *anchor = *pointer | 1;
    } else if (up && event->button.button == SDL_BUTTON_LEFT) {
        own->chosen = select_box(game, seat, *anchor, *pointer);
        *anchor = 0;
    }
}

static SDL_Rect square_at(uint32_t at, int side)
{
    return (SDL_Rect){x_of(at) / SCALE - side / 2, y_of(at) / SCALE - side / 2, side, side};
}

static void draw_box(SDL_Renderer *screen, uint32_t anchor, uint32_t pointer)
{
    SDL_Point corners[] = {{x_of(anchor) / SCALE, y_of(anchor) / SCALE},
                           {x_of(pointer) / SCALE, y_of(pointer) / SCALE}};
    SDL_Rect box;
    if (anchor != 0 && SDL_EnclosePoints(corners, 2, NULL, &box))
        SDL_RenderDrawRect(screen, &box);
}

static void draw(SDL_Renderer *screen, const skirmish *game, uint32_t own_seat, const hand *own)
{
    static const SDL_Color mine = {90, 170, 255, 255}, ally = {80, 210, 170, 255},
                           foe = {240, 100, 90, 255};
    static const int sides[KINDS] = {[SOLDIER] = 4, [ARCHER] = 3, [KNIGHT] = 6};
    for (uint32_t seat = 0; seat < MAX_PLAYERS; seat++) {
        const player *each = &game->players[seat];
        bool allied = each->team == game->players[own_seat].team;
        SDL_Color colour = seat == own_seat ? mine : allied ? ally : foe;
        SDL_SetRenderDrawColor(screen, colour.r, colour.g, colour.b, colour.a);
        for (const unit *u = &game->units[seat * ARMY]; u < game->units + (seat + 1) * ARMY; u++) {
            SDL_Rect body = square_at(u->at, sides[u->kind]);
            if (u->health > 0)
                SDL_RenderFillRect(screen, &body);
        }
        if (allied && seat != own_seat)
            draw_box(screen, each->anchor, each->pointer);
    }
    SDL_SetRenderDrawColor(screen, 255, 255, 255, 255);
    draw_box(screen, own->words[WORD_ANCHOR], own->words[WORD_POINTER]);
    for (uint32_t i = 0; i < own->chosen.count; i++) {
        const unit *u = &game->units[own->chosen.units[i]];
        SDL_Rect ring = square_at(u->at, sides[u->kind] + 2);
        if (u->health > 0)
            SDL_RenderDrawRect(screen, &ring);
    }
}

/* Gives the status that it ended with. */
static ls_client_status play(ls_client *client, SDL_Renderer *screen)
{
    hand own = {0};
    ls_client_status status = {.size = sizeof status};
    for (bool open = true; open && status.state < LS_CLIENT_ENDED; SDL_Delay(4)) {
        /* A refusal means "not yet": the budget is spent, or too many orders wait to be run. */
        if (own.order_size > 0 && ls_client_command(client, own.order, own.order_size))
            own.order_size = 0;
        ls_client_update_words(client, own.words);
        ls_client_get_status(client, &status);

        const skirmish *game = status.seat < MAX_PLAYERS ? ls_client_predicted_match(client) : NULL;
        for (SDL_Event event; SDL_PollEvent(&event); open &= event.type != SDL_QUIT)
            if (game)
                handle(&own, &event, game, status.seat);
        SDL_SetRenderDrawColor(screen, 24, 32, 28, 255);
        SDL_RenderClear(screen);
        if (game)
            draw(screen, game, status.seat, &own);
        SDL_RenderPresent(screen);
    }
    return status;
}

static void complain(void *context, const void *data, size_t size)
{
    fprintf(context, "%.*s\n", (int)size, (const char *)data);
}

int main(int argc, char **argv)
{
    const char *where = argc > 1 ? argv[1] : "127.0.0.1:7777";
    ls_client_config config = {
        .size = sizeof config, .game = ls_game_entry(), .rollback_frames = 8};
    *(strncmp(where, "lst", 3) == 0 ? &config.ticket : &config.server) = where;

    SDL_Window *window = SDL_CreateWindow("Skirmish", SDL_WINDOWPOS_CENTERED,
                                          SDL_WINDOWPOS_CENTERED, WIDTH / SCALE, HEIGHT / SCALE, 0);
    SDL_Renderer *screen = SDL_CreateRenderer(window, -1, SDL_RENDERER_PRESENTVSYNC);
    if (!screen) {
        fprintf(stderr, "cannot open a window: %s\n", SDL_GetError());
        return 1;
    }
    ls_client *client = ls_client_open(&config, (ls_sink){complain, stderr});
    if (!client)
        return 1;
    ls_client_status status = play(client, screen);
    ls_client_close(client);
    SDL_Quit();
    if (status.state == LS_CLIENT_FAILED)
        fprintf(stderr, "%s\n", status.message);
    return status.state == LS_CLIENT_FAILED;
}

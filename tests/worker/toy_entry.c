#include "testbed/toy.h"

const ls_game *ls_game_entry(void)
{
    return &toy_game;
}

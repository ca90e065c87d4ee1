#include "sim/stage.h"

TEST(bots_in_the_arena_fight_and_score)
{
    start("arena", 10);
    ls_bot_memory minds[10] = {0};
    for (int frame = 0; frame < LS_SECONDS(60); frame++) {
        for (uint32_t seat = 0; seat < 10; seat++)
            held[seat] = ls_builtin_game()->bot_input(sim, seat, &minds[seat]);
        step(1);
    }
    int scorers = 0;
    for (int seat = 0; seat < 10; seat++)
        scorers += sim->player[seat].score > 0;
    ck_assert_int_ge(scorers, 6);
}
END_TEST

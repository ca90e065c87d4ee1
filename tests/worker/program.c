/* Makes the game that it is linked with into a program. */
#include <lockstep/worker.h>

int main(void)
{
    return ls_worker_main(ls_game_entry());
}

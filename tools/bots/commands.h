#pragma once

int ls_demo_main(int argc, char **argv);
int ls_bots_main(int argc, char **argv);

#define LS_BOTS_COMMANDS                                                  \
    {"demo", "Watch a short match on a server of its own", ls_demo_main}, \
        {"bots", "Play on a server with headless players", ls_bots_main},

#pragma once

int ls_bots_main(int argc, char **argv);

#define LS_BOTS_COMMANDS {"bots", "Play on a server with headless players", ls_bots_main},

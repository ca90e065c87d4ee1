#pragma once

int ls_replay_main(int argc, char **argv);

#define LS_REPLAY_COMMANDS {"replay", "Describe, verify, dump or export a replay", ls_replay_main},

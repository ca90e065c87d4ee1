#pragma once

int ls_console_main(int argc, char **argv);

#define LS_CONSOLE_COMMANDS {"console", "Run admin commands on a running server", ls_console_main},

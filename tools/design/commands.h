/* What designers use: an offline room, and a check of their content. */
#pragma once

int ls_sandbox_main(int argc, char **argv);
int ls_check_main(int argc, char **argv);

#define LS_DESIGN_COMMANDS                                                   \
    {"sandbox", "Run console commands in an offline room", ls_sandbox_main}, \
        {"check", "Report every fault in the content", ls_check_main},

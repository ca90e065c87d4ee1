#pragma once

int ls_ticket_main(int argc, char **argv);

#define LS_TICKET_COMMANDS {"ticket", "Make a signing key, and sign or inspect a ticket", ls_ticket_main},

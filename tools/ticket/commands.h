#pragma once

#define LS_TICKET_COMMANDS

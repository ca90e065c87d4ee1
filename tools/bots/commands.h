#pragma once

#define LS_BOTS_COMMANDS

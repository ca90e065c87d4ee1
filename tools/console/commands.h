#pragma once

#define LS_CONSOLE_COMMANDS

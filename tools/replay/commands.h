#pragma once

#define LS_REPLAY_COMMANDS

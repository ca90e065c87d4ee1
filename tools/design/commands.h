#pragma once

#define LS_DESIGN_COMMANDS

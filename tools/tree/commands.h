#pragma once

#define LS_TREE_COMMANDS

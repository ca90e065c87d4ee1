#pragma once

#define LS_BENCH_COMMANDS

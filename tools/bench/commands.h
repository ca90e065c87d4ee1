#pragma once

int ls_bench_main(int argc, char **argv);

#define LS_BENCH_COMMANDS {"bench", "Run the benchmarks", ls_bench_main},

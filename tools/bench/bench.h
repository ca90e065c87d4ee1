/* The benchmarks of `lockstep bench`. A new one is a function and a row of LS_BENCHMARKS. */
#pragma once

#include "base/bytes.h"

/* The figures of one run. */
typedef struct ls_bench ls_bench;

/* X(name, help): `bool ls_bench_NAME(ls_bench *, ls_error *)` measures and reports its figures. It
 * fails only if it could not measure. */
#define LS_BENCHMARKS(X)                                                           \
    X(step, "Step the built-in game, crowded and in arena")                        \
    X(rollback, "Roll valley back by 8 frames")                                    \
    X(press, "How soon a press shows with rollback, over sockets at 100 ms")       \
    X(tree, "Tick 1,000 creatures on one behaviour tree")                          \
    X(path, "The worst frame of creatures that search among many walls")           \
    X(world, "Step worlds of 1,000 and of 10,000 placed entities")                 \
    X(map, "Load and step a Tiled map of 1,000 by 1,000 tiles")                    \
    X(table, "Read a designer's table of 5,000 and of 50,000 rows")                \
    X(network, "The daemon's CPU time, beside bare UDP and a reliable ENet relay") \
    X(scale, "The daemon with a fifth of --players, and with twice as many")       \
    X(memory, "The daemon's memory for each room")                                 \
    X(workers, "The CPU time and memory that a worker adds to a room")             \
    X(isolation, "A room's longest gap between frames, beside rooms in trouble")   \
    X(recovery, "A worker that is killed, and a restart with slow rooms")          \
    X(disk, "What a room with 8 MiB of state leaves on the disk")

#define LS_DECLARE_BENCHMARK(name, help) bool ls_bench_##name(ls_bench *bench, ls_error *error);
LS_BENCHMARKS(LS_DECLARE_BENCHMARK)

/* Reports a figure. `key` carries the unit, "step_us", and is its name in JSON. */
void ls_bench_report(ls_bench *bench, const char *key, double value, const char *meaning);

/* How hard and how long to load a server. */
typedef struct ls_bench_load {
    uint32_t players, seconds;
} ls_bench_load;

ls_bench_load ls_bench_load_of(const ls_bench *bench);

/* The CPU time that this process has used, on all its threads. */
double ls_bench_cpu_seconds(void);

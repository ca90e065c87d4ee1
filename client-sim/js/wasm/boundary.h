/* The core as WebAssembly. Each instance holds one game, and one client, replay or worker of it.
 *
 * src/core.ts has the other side of these. It reads the public headers' structs in place, which is
 * safe since they only ever grow. A struct that is passed by value arrives there as a pointer. */
#pragma once

#include <lockstep/game.h>

#ifdef __wasm__
#define IMPORT(module, name) __attribute__((import_module(#module), import_name(#name)))
#define EXPORTED_AS(name) __attribute__((export_name(#name)))
#else /* for the linters */
#define IMPORT(module, name)
#define EXPORTED_AS(name)
#endif

/* Starts a function's definition. */
#define EXPORT(type, name, ...)               \
    EXPORTED_AS(name) type name(__VA_ARGS__); \
    type name(__VA_ARGS__)

/* game.c */
extern ls_game ls_js_game;

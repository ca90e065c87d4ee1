/* One target for each parser of ours. tools/fuzz runs them under libFuzzer, and the tests replay
 * their corpus. A target takes any bytes, and must neither crash, leak nor hang. */
#pragma once

#include "base/bytes.h"
#include "game/match.h"

#define NETWORK_TARGETS(X) X(link) X(packets) X(handshake) X(packing) X(server) X(client) X(ticket)
#define STORED_TARGETS(X) X(snapshot) X(pack) X(recording) X(wal)
#define WRITTEN_TARGETS(X) X(content) X(table) X(workbook) X(map) X(notes)
#define STREAM_TARGETS(X) X(rcon) X(websocket) X(console) X(worker)
#define FUZZ_TARGETS(X) NETWORK_TARGETS(X) STORED_TARGETS(X) WRITTEN_TARGETS(X) STREAM_TARGETS(X)

#define X(name) void fuzz_##name(ls_reader in);
FUZZ_TARGETS(X)
#undef X

typedef struct fuzz_target {
    const char *name;
    void (*run)(ls_reader in);
} fuzz_target;

#define FUZZ_TARGET_ROW(name) {#name, fuzz_##name},

/* Up to 255 bytes behind their count; fewer if the input ends first. */
ls_bytes fuzz_piece(ls_reader *in);

/* Appends `sound` as the rest of the input edits it. A few bytes so reach deep into a large format,
 * and the corpus outlives changes to that format. */
void fuzz_edit(ls_bytes sound, ls_reader *in, ls_buffer *edited);

/* The shipped content, compiled once. */
ls_content *fuzz_shipped(void);
/* A match of one of the shipped worlds, or NULL. */
ls_match *fuzz_match(ls_content *content, uint32_t world);
/* Lets bots play some frames, and calls every hook that looks at the state. */
void fuzz_play(ls_match *match, uint32_t frames);

void fuzz_write(const char *folder, const char *name, ls_bytes bytes);
/* False if the folder's content has errors. If not, it must also open and play. */
bool fuzz_compile_and_play(const char *folder);

# Builds the core as WebAssembly. tools/packaging/npm.sh runs it from the top of the checkout, and
# gives it SOURCES, where the libraries are unpacked, and OUT.

here := client-sim/js/wasm
sodium := $(SOURCES)/libsodium/src/libsodium
zstd := $(SOURCES)/libzstd/lib

CC := clang --target=wasm32-wasi
CFLAGS := -Os -D_WASI_EMULATED_MMAN -isystem $(sodium)/include -isystem $(OUT)/include -isystem $(zstd) \
	-isystem $(SOURCES)/xxhash -isystem $(SOURCES)/libfixmath
LDFLAGS := -Wl,--fatal-warnings,--strip-all,--stack-first,-z,stack-size=1048576

# The linker keeps only what is used.
libraries := $(shell find $(sodium) -name '*.c') $(wildcard $(zstd)/common/*.c $(zstd)/*compress/*.c) \
	$(SOURCES)/xxhash/xxhash.c $(addprefix $(SOURCES)/libfixmath/libfixmath/,fix16.c fix16_sqrt.c)
core := $(filter-out %/loader.c shared/replay/file.c,$(wildcard \
	$(addsuffix /*.c,shared/base shared/game shared/wire shared/replay client-sim/session client-sim/replay))) \
	$(addprefix shared/worker/,description.c executor.c protocol.c request.c serve.c stream.c) shared/link/records.c
boundary := $(wildcard $(here)/*.c)
verifier := tests/golden/verify.c $(shell find shared/builtin/sim -name '*.c')

exports := ls_client_close ls_client_update_words ls_client_match ls_client_predicted_match ls_client_command \
	ls_replay_close ls_replay_step ls_replay_advance ls_replay_seek ls_replay_match

library_objects := $(libraries:$(SOURCES)/%.c=$(OUT)/libraries/%.o)
objects_of = $(1:%.c=$(OUT)/%.o)

$(OUT)/lockstep.wasm: $(call objects_of,$(boundary) $(core)) $(library_objects)
	$(CC) $(LDFLAGS) -mexec-model=reactor $(exports:%=-Wl,--export=%) $^ -o $@

# The golden replays' verifier, on the same objects.
$(OUT)/verify.wasm: $(call objects_of,$(verifier) $(filter shared/base/% shared/game/% shared/replay/%,$(core))) \
		$(library_objects)
	$(CC) $(LDFLAGS) $^ -o $@

$(OUT)/%.o: %.c $(here)/Makefile | $(OUT)/include/sodium/version.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -std=gnu11 -Wall -Wextra -Wno-missing-field-initializers -Werror -MMD -MP \
		-DLS_VERSION='""' -Ishared -Ishared/include -Iclient-sim -Iclient-sim/include -c $< -o $@

# Of zstd, only the fastest compressor and the smallest decompressor.
$(OUT)/libraries/libzstd/%.o: CFLAGS += -DZSTD_NO_INLINE -DZSTD_STRIP_ERROR_STRINGS -DZSTD_TRACE=0 \
	-DHUF_FORCE_DECOMPRESS_X1 -DZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT \
	$(patsubst %,-DZSTD_EXCLUDE_%_BLOCK_COMPRESSOR,DFAST GREEDY LAZY LAZY2 BTLAZY2 BTOPT BTULTRA)
$(OUT)/libraries/libsodium/%.o: CFLAGS += -DCONFIGURED -DNATIVE_LITTLE_ENDIAN -DHAVE_GETENTROPY -DHAVE_SYS_RANDOM_H \
	-D_WASI_EMULATED_SIGNAL -I$(sodium)/include/sodium -I$(OUT)/include/sodium

$(OUT)/libraries/%.o: $(SOURCES)/%.c $(here)/Makefile | $(OUT)/include/sodium/version.h
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) -w -c $< -o $@

# libsodium ships this header ready for builds that do not run its `configure`.
$(OUT)/include/sodium/version.h:
	mkdir -p $(@D)
	cp $(SOURCES)/libsodium/builds/msvc/version.h $(sodium)/include/sodium/export.h $(@D)

-include $(patsubst %.c,$(OUT)/%.d,$(boundary) $(core) $(verifier))

replay_sources = files(
  'block.c',
  'compaction.c',
  'compression.c',
  'journal.c',
  'playback.c',
  'record.c',
  'recording.c',
  'replay.c',
)
if not client_only
  replay_sources += files('file.c')
endif
replay = declare_dependency(
  link_with: static_library('replay', replay_sources, dependencies: [game, zstd]),
  dependencies: game,
)

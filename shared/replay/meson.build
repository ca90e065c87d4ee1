replay_sources = files(
  'block.c',
  'compaction.c',
  'compression.c',
  'file.c',
  'journal.c',
  'playback.c',
  'record.c',
  'recording.c',
  'replay.c',
)
replay = declare_dependency(
  link_with: static_library('replay', replay_sources, dependencies: [game, zstd]),
  dependencies: game,
)

replay_sources = files('journal.c', 'playback.c', 'record.c', 'recording.c', 'replay.c', 'stretch.c')
replay = declare_dependency(
  link_with: static_library('replay', replay_sources, dependencies: [game, zstd]),
  dependencies: game,
)

client_replay_lib = static_library(
  'client_replay',
  'replay.c',
  include_directories: client_include,
  dependencies: [replay, sodium],
)
client_replay = declare_dependency(link_with: client_replay_lib, include_directories: client_include, dependencies: replay)

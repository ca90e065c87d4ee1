queue = declare_dependency(
  link_with: static_library('queue', 'queue.c', include_directories: server_include, dependencies: base),
  include_directories: server_include,
  dependencies: base,
)

lobby = declare_dependency(
  link_with: static_library('lobby', files('admit.c', 'elsewhere.c', 'handshake.c', 'lobby.c', 'waiting.c'), dependencies: [queue, room]),
  dependencies: [queue, room],
)

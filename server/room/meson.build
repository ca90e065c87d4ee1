room = declare_dependency(
  link_with: static_library(
    'room',
    files(
      'feed.c',
      'frames.c',
      'history.c',
      'input_buffer.c',
      'poll.c',
      'record.c',
      'referee.c',
      'room.c',
      'seats.c',
      'session.c',
    ),
    include_directories: server_include,
    dependencies: [replay, wire],
  ),
  include_directories: server_include,
  dependencies: [replay, wire],
)

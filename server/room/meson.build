room = declare_dependency(
  link_with: static_library(
    'room',
    files(
      'feed.c',
      'frames.c',
      'history.c',
      'intake.c',
      'member.c',
      'poll.c',
      'record.c',
      'referee.c',
      'room.c',
      'seats.c',
    ),
    include_directories: server_include,
    dependencies: [replay, wire],
  ),
  include_directories: server_include,
  dependencies: [replay, wire],
)

sqlite = dependency('sqlite3')

# The files of keys and tokens, which `lockstep` reads too.
secrets = declare_dependency(
  link_with: static_library(
    'secrets',
    files('folder.c', 'secrets.c'),
    include_directories: server_include,
    dependencies: [document, ticket],
  ),
  include_directories: server_include,
  dependencies: ticket,
)

store = declare_dependency(
  link_with: static_library(
    'store',
    files(
      'archive.c',
      'content_store.c',
      'database.c',
      'folder_watch.c',
      'journal_compaction.c',
      'journal_snapshots.c',
      'journals.c',
      'prune.c',
      'recovery.c',
      'result.c',
      'stored_journal.c',
      'work_queue.c',
    ),
    dependencies: [log, replay, secrets, sqlite],
  ),
  dependencies: [log, replay, secrets],
)

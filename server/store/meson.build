sqlite = dependency('sqlite3', version: '>=3.35')
libpq = dependency('libpq', required: false, include_type: 'system') # only a fleet needs it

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
      'fenced.c',
      'folder_watch.c',
      'journal_compaction.c',
      'journal_grouping.c',
      'journal_snapshots.c',
      'journals.c',
      'leases.c',
      'membership.c',
      libpq.found() ? 'postgres.c' : 'no_postgres.c',
      'prune.c',
      'recovery.c',
      'report_queue.c',
      'result.c',
      'results.c',
      'room_id.c',
      'schema.c',
      'shared_files.c',
      'shipping.c',
      'sql.c',
      'sqlite.c',
      'stored_journal.c',
      'wal.c',
      'work_queue.c',
    ),
    dependencies: [cjson, document, libpq, log, replay, secrets, sqlite],
  ),
  dependencies: [log, replay, secrets],
)

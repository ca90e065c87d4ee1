site = declare_dependency(
  link_with: static_library('site', 'either.c', 'site.c', dependencies: [store, support]),
  dependencies: [cjson, sqlite, store],
)
foreach name : ['archive', 'content_store', 'database', 'folder', 'journals', 'leases', 'snapshots', 'recovery', 'sqlite', 'wal']
  programs += [['store', name, files(name + '_test.c'), site]]
endforeach
scripts += [['store', 'postgres', files('postgres_test.sh')]]

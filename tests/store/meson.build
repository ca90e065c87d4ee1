site = declare_dependency(
  link_with: static_library('site', 'site.c', dependencies: [store, support]),
  dependencies: [sqlite, store],
)
foreach name : ['archive', 'content_store', 'database', 'folder', 'journals', 'snapshots', 'recovery']
  programs += [['store', name, files(name + '_test.c'), site]]
endforeach

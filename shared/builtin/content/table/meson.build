table = declare_dependency(
  link_with: static_library(
    'table',
    files('columns.c', 'csv.c', 'grid.c', 'table.c', 'xlsx.c', 'zipped_xml.c'),
    dependencies: [document, cc.find_library('csv'), dependency('expat'), dependency('libzip')],
  ),
  dependencies: document,
)

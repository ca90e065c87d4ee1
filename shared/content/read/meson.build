content_read = declare_dependency(
  link_with: static_library(
    'content-read',
    files(
      'columns.c',
      'csv.c',
      'document.c',
      'encoding.c',
      'faults.c',
      'grid.c',
      'json.c',
      'table.c',
      'values.c',
      'xlsx.c',
      'zipped_xml.c',
    ),
    dependencies: [
      base,
      cjson,
      cc.find_library('csv'),
      cc.find_library('m', required: false),
      dependency('expat'),
      dependency('libzip'),
    ],
  ),
  dependencies: base,
)

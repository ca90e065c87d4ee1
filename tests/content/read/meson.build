programs += [
  ['content', 'document', files('document_test.c'), content_read],
  ['content', 'table', files('table_test.c', 'xlsx_test.c', 'tables.c'), [content_read, dependency('libzip')]],
]

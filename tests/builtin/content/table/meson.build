programs += [
  ['content', 'table', files('table_test.c', 'xlsx_test.c', 'tables.c'), [table, dependency('libzip')]],
]

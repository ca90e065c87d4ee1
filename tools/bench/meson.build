cli_sources += files('bench.c', 'table.c')
cli_needs += content_read

cli_sources += files('import_main.c')
cli_needs += member

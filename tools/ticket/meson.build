cli_sources += files('ticket.c')
cli_needs += secrets

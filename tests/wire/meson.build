programs += [['wire', 'ticket', files('ticket_test.c'), ticket]]

programs += [['wire', 'ticket', files('ticket_test.c'), ticket]]
programs += [['wire', 'cipher', files('cipher_test.c'), wire]]

programs += [['wire', 'ticket', files('ticket_test.c'), ticket]]
programs += [['wire', 'handshake', files('handshake_test.c'), wire]]
programs += [['wire', 'netchan', files('netchan_test.c'), [wire, zstd]]]
programs += [['wire', 'resend', files('resend_test.c'), wire]]

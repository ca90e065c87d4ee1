programs += [['session', 'session', files('session_test.c', 'staying_test.c'), [testbed, client]]]
programs += [['session', 'rollback', files('rollback_test.c'), [testbed, client]]]

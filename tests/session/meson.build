programs += [['session', 'session', files('session_test.c', 'staying_test.c'), [testbed, client]]]

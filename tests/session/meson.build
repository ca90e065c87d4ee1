programs += [['session', 'session', files('session_test.c'), testbed]]

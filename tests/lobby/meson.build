programs += [['lobby', 'queue', files('queue_test.c'), queue]]

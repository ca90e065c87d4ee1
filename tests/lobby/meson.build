programs += [['lobby', 'queue', files('queue_test.c'), queue]]
programs += [['lobby', 'admission', files('admission_test.c'), testbed]]

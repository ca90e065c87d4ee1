programs += [['room', 'room', files('frames_test.c', 'recovery_test.c', 'referee_test.c'), testbed]]

programs += [['room', 'room', files('frames_test.c', 'recovery_test.c', 'referee_test.c'), testbed]]
programs += [['room', 'game', files('determinism_test.c', 'runner_test.c'), testbed]]
programs += [['room', 'sending', files('commands_test.c', 'input_buffer_test.c', 'limits_test.c'), testbed]]

programs += [['session', 'session', files('session_test.c', 'staying_test.c'), [testbed, client]]]
counted_allocations = declare_dependency(
  link_args: '-Wl,--wrap=calloc,--wrap=realloc,--wrap=ls_prediction_confirm,--wrap=ls_prediction_update',
)
programs += [['session', 'rollback', files('cues_test.c', 'duel.c', 'rollback_test.c'), [testbed, client, counted_allocations]]]

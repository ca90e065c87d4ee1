programs += [['web', 'notes', files('notes_test.c'), [content]]]
scripts += [['web', 'routes', files('routes_test.sh')]]

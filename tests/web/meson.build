programs += [['web', 'notes', files('notes_test.c'), [content]]]
scripts += [['web', 'routes', files('routes_test.sh')]]

# The pages are the same in every build, and routes_test.sh runs all the C that they reach.
if get_option('b_sanitize') == 'none'
  scripts += [['web', 'pages', files('pages_test.sh')]]
endif

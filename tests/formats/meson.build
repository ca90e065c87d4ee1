scripts += [['formats', 'formats', files('formats_test.sh')]]

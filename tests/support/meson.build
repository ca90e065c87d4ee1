executable('sample', 'sample.c', dependencies: support)
scripts += [['support', 'outcomes', files('outcomes_test.sh')]]

programs += [['content', 'painted', files('painted_test.c'), [fixture]]]
scripts += [['content', 'maps', files('maps_test.sh')]]

executable('verify', 'verify.c', dependencies: [replay, sim, sodium])
scripts += [['golden', 'golden', files('golden_test.sh')]]

executable('verify', 'verify.c', dependencies: [replay, sim, sodium])

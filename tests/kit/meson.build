scripts += [['kit', 'installed', files('installed_test.sh')], ['kit', 'emulator', files('emulator_test.sh')]]

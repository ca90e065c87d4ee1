# A sanitized library cannot be loaded by Mono, nor linked without the sanitizers' own flags.
if get_option('b_sanitize') == 'none'
  scripts += [['kit', 'installed', files('installed_test.sh')]]
endif
scripts += [['kit', 'emulator', files('emulator_test.sh')]]

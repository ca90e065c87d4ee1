install_subdir('content', install_dir: get_option('datadir') / 'lockstep')
install_subdir('schemas', install_dir: get_option('datadir') / 'lockstep')
install_data('lockstepd.json', 'openapi.json', install_dir: get_option('datadir') / 'lockstep')
install_subdir('deploy', install_dir: get_option('datadir') / 'lockstep')

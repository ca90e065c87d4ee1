install_subdir('content', install_dir: get_option('datadir') / 'lockstep')

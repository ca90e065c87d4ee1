# tools/test-limits runs this folder's scripts.
shared_module('huge', 'huge_game.c', name_prefix: '', include_directories: shared_include)

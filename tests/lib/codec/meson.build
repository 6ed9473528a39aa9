lib_tests += {}

subdir('delta')

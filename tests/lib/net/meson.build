lib_tests += {}

subdir('trackers')

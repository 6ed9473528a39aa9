lib_tests += {}

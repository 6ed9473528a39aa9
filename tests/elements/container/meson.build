element_tests += {}

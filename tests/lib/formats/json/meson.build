lib_tests += {'keys': files('keys.c') + measure_sources}

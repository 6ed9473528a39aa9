lib_tests += {'delta': files('delta.c') + measure_sources}

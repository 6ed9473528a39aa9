lib_tests += {'delta': files('delta.c')}

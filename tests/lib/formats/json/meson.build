lib_tests += {'keys': files('keys.c')}

lib_tests += {'edit-join': files('join.c')}

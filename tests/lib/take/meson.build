lib_tests += {'public-api': files('take.c')}

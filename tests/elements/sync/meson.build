element_tests += {'plugaudiosync': files('plugaudiosync.c')}

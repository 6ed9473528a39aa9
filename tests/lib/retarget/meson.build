lib_tests += {'retarget-body': files('body.c', 'rigs.c')}

lib_tests += {'retarget-body': files('body.c', 'rigs.c')}
lib_tests += {'retarget-face': files('face.c')}

check_dsp_sources = files('check-dsp.c')

lib_tests += {
  'dsp-euler': files('euler.c') + check_dsp_sources,
  'dsp-number': files('number.c') + check_dsp_sources,
}
lib_tests += {'dsp-drift': check_dsp_sources + files('drift.c')}

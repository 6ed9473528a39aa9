check_dsp_sources = files('check-dsp.c')

lib_tests += {
  'dsp-number': files('number.c') + check_dsp_sources,
}

check_dsp_sources = files('check-dsp.c')

lib_tests += {
  'dsp-euler': files('euler.c') + check_dsp_sources,
  'dsp-geometry': files('geometry.c') + check_dsp_sources,
  'dsp-guides': files('guides.c') + check_dsp_sources,
  'dsp-joint': files('joint.c') + check_dsp_sources,
  'dsp-number': files('number.c') + check_dsp_sources,
  'dsp-rotation': files('rotation.c') + check_dsp_sources,
  'dsp-search': files('search.c') + check_dsp_sources,
  'dsp-series': files('series.c') + check_dsp_sources,
}
lib_tests += {'dsp-drift': check_dsp_sources + files('drift.c')}

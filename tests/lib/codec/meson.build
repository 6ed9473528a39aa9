measure_sources = files('measure.c')

lib_tests += {
  'pcm': files('pcm.c'),
  'rows': files('rows.c'),
  'columns': files('columns.c'),
  'header-codec': files('header-codec.c'),
  'curves-bound': files('curves-bound.c', 'roundtrip.c') + measure_sources,
  'curves-extremes': files('curves-extremes.c', 'roundtrip.c') + measure_sources,
  'curves-size': files('curves-size.c', 'roundtrip.c') + measure_sources,
  'curves-joints': files('curves-joints.c', 'roundtrip.c') + measure_sources,
  'curves-timing': files('curves-timing.c', 'roundtrip.c') + measure_sources,
  'curves-damage': files('curves-damage.c', 'roundtrip.c') + measure_sources,
}

subdir('delta')

lib_tests += {
  'curves-bound': files('curves-bound.c', 'roundtrip.c'),
  'curves-extremes': files('curves-extremes.c', 'roundtrip.c'),
  'curves-size': files('curves-size.c', 'roundtrip.c'),
  'curves-timing': files('curves-timing.c', 'roundtrip.c'),
  'curves-damage': files('curves-damage.c', 'roundtrip.c'),
}

subdir('delta')

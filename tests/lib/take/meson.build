lib_tests += {
  'public-api': files('take.c'),
  'source': files('source.c'),
  'take-formats': files('formats.c'),
}

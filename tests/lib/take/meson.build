lib_tests += {
  'public-api': files('take.c'),
  'source': files('source.c'),
  'take-exact': files('exact.c'),
  'take-formats': files('formats.c'),
}

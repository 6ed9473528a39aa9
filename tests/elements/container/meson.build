element_tests += {
  'plumemux': files('plumemux.c'),
}

lib_tests += {
  'container': files('container.c', 'takes.c'),
  'container-damage': files('damage.c', 'takes.c'),
}

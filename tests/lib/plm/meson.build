lib_tests += {
  'container': files('container.c', 'takes.c'),
  'container-check': files('check.c', 'takes.c'),
  'container-damage': files('damage.c', 'takes.c'),
  'container-losses': files('losses.c', 'takes.c'),
}

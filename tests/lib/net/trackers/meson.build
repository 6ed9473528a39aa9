lib_tests += {
  'net-livelink': files('livelink.c', 'capture.c'),
  'net-vmc': files('vmc.c', 'capture.c'),
}

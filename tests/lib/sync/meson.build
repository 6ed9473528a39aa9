lib_tests += {
  'sync-lip-sync': files('lip-sync.c'),
  'sync-sender-clock': files('sender-clock.c'),
}

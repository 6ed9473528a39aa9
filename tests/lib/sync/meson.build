lib_tests += {
  'sync-audio-timeline': files('audio-timeline.c'),
  'sync-lip-sync': files('lip-sync.c'),
  'sync-sender-clock': files('sender-clock.c'),
}

lib_sources += files(
  'audio-timeline.c',
  'drift.c',
  'envelope.c',
  'lip-sync.c',
  'sender-clock.c',
  'slack.c',
)

lib_sources += files(
  'audio-timeline.c',
  'drift.c',
  'envelope.c',
  'lag-compensation.c',
  'lip-sync.c',
  'sender-clock.c',
)

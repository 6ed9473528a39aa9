cli_sources += files(
  'audio.c',
  'check.c',
  'command.c',
  'json.c',
  'match-exact.c',
  'match-take.c',
  'pairing.c',
  'run.c',
  'text.c',
  'totals.c',
)

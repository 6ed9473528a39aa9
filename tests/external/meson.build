# For races.sh, which builds them with ThreadSanitizer.
shared_module(
  'glib-locks',
  'glib-locks.c',
  c_args: '-fno-sanitize=thread',
  gnu_symbol_visibility: 'default',
  dependencies: gst_dep,
  build_by_default: false,
)
executable(
  'planted-race',
  'planted-race.c',
  dependencies: glib_dep,
  build_by_default: false,
)

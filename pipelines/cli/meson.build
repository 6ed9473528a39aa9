cli_sources = files(
  'common/audio.c',
  'common/json.c',
  'common/options.c',
  'common/pipeline.c',
  'common/report.c',
  'compare/command.c',
  'compare/comparison.c',
  'compare/pairing.c',
  'convert/archive.c',
  'convert/batch.c',
  'convert/branch.c',
  'convert/command.c',
  'convert/edits.c',
  'convert/job.c',
  'convert/lip-sync.c',
  'convert/media.c',
  'convert/outfile.c',
  'convert/plan.c',
  'convert/routes.c',
  'convert/settings.c',
  'convert/verify.c',
  'info/command.c',
  'info/json.c',
  'info/summary.c',
  'info/text.c',
  'main.c',
  'take/feed.c',
  'take/format.c',
  'take/hints.c',
  'take/picture.c',
  'take/reader.c',
  'take/retime.c',
  'take/scene.c',
  'take/source.c',
  'take/tables.c',
)
cli_deps = [
  plugin_deps,
  dependency('json-glib-1.0'),
  dependency('gstreamer-app-1.0', version: gst_version),
  dependency('gstreamer-audio-1.0', version: gst_version),
]

subdir('live')

# The command carries its own copy of the elements, so it runs from wherever it is put, and never
# meets a plugin of another version.
cli = executable('plug', cli_sources,
  objects: plugin.extract_all_objects(recursive: true),
  dependencies: cli_deps,
  install: true,
)
install_man('plug.1')

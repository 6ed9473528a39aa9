cli_sources = files(
  'common/audio.c',
  'common/options.c',
  'common/pipeline.c',
  'common/report.c',
  'main.c',
)
cli_deps = [
  plugin_deps,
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

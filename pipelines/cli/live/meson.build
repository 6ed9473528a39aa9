cli_sources += files(
  'ending.c',
  'endpoint.c',
  'microphone.c',
  'monitor.c',
  'play.c',
  'playback.c',
  'record.c',
  'recorder.c',
  'replay.c',
)
cli_deps += dependency('gstreamer-video-1.0', version: gst_version)

cli_sources += files(
  'audio-source.c',
  'endpoint.c',
  'lineup.c',
  'loop.c',
  'losses.c',
  'microphone.c',
  'monitor.c',
  'play.c',
  'playback.c',
  'player-ids.c',
  'record.c',
  'recorder.c',
  'replay.c',
  'routes.c',
  'track.c',
)
cli_deps += dependency('gstreamer-video-1.0', version: gst_version)

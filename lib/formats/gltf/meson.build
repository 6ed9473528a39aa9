lib_sources += files(
  'accessor.c',
  'asset.c',
  'bind-pose.c',
  'channels.c',
  'character-face.c',
  'character-file.c',
  'document.c',
  'flatten.c',
  'key-times.c',
  'meshopt.c',
  'morph-weights.c',
  'nodes.c',
  'performance.c',
  'splice.c',
  'stance.c',
  'stand-in.c',
  'still-branches.c',
  'stream.c',
  'uri.c',
  'view.c',
  'vrm.c',
  'vrma-stream.c',
  'vrma-writer.c',
  'writer.c',
)

# It has no pkg-config file.
meshopt_dep = cc.find_library('meshoptimizer',
  has_headers: 'meshoptimizer.h',
  required: get_option('meshoptimizer'),
)
lib_deps += meshopt_dep
configure_file(output: 'meshopt-config.h', configuration: {'HAVE_MESHOPTIMIZER': meshopt_dep.found()})

subdir('read')

lib_sources += files(
  'accessor.c',
  'asset.c',
  'meshopt.c',
  'nodes.c',
  'uri.c',
  'view.c',
  'vrm.c',
)

# It has no pkg-config file.
meshopt_dep = cc.find_library('meshoptimizer',
  has_headers: 'meshoptimizer.h',
  required: get_option('meshoptimizer'),
)
lib_deps += meshopt_dep
configure_file(output: 'meshopt-config.h', configuration: {'HAVE_MESHOPTIMIZER': meshopt_dep.found()})

subdir('character')
subdir('read')
subdir('write')

lib_sources += files(
  'assimp.c',
  'bind-pose.c',
  'clip.c',
  'curve.c',
  'excerpt.c',
  'format.c',
  'properties.c',
  'reader.c',
  'scene.c',
  'timing.c',
  'tree-ascii.c',
  'tree-binary.c',
  'tree.c',
)

assimp_dep = dependency('assimp', version: '>= 5.2', method: 'pkg-config', required: get_option('assimp'))
assimp_config = configuration_data()
if assimp_dep.found()
  # It is loaded when needed, in the version whose headers these are.
  assimp_name = host_machine.system() == 'darwin' ? 'libassimp.@0@.dylib' : 'libassimp.so.@0@'
  assimp_config.set_quoted('ASSIMP_LIBRARY', assimp_name.format(assimp_dep.version().split('.')[0]))
  assimp_config.set_quoted('ASSIMP_FOLDER', assimp_dep.get_variable('libdir'))
  lib_deps += [
    assimp_dep.partial_dependency(compile_args: true, includes: true),
    dependency('gmodule-no-export-2.0'),
  ]
endif
configure_file(output: 'assimp-config.h', configuration: assimp_config)

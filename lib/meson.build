lib_sources = []
# Built as plain C, and again for vector instructions: see base/lanes.h.
dsp_sources = []
lib_deps = [glib_dep, gio_dep, lz4_dep, protobuf_dep, math_dep]

subdir('base')
subdir('model')
subdir('rig')
subdir('retarget')
subdir('codec')
subdir('stream')
subdir('plm')
subdir('plume')
subdir('exact')
subdir('formats')
subdir('edit')
subdir('net')
subdir('sync')
subdir('compare')
subdir('take')

lib_includes = [include_directories('.', 'include'), proto_include]

lib_simd = static_library('plug-simd', dsp_sources,
  c_args: ['-DPLUG_BUILD_SIMD'] + (host_machine.cpu_family() == 'x86_64' ? ['-mavx2', '-mbmi2'] : []),
  include_directories: lib_includes,
  dependencies: lib_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)

# The plugin, the command and the tests link all of it. Applications see only what PLUG_API marks.
lib_internal = static_library('plug-internal', lib_sources, dsp_sources, proto_sources, proto_headers,
  link_whole: lib_simd,
  include_directories: lib_includes,
  dependencies: lib_deps,
  gnu_symbol_visibility: 'hidden',
  pic: true,
)
plug_internal_dep = declare_dependency(
  sources: proto_headers,
  include_directories: lib_includes,
  link_with: lib_internal,
  dependencies: lib_deps,
)

libplug = library('plug',
  link_whole: lib_internal,
  dependencies: lib_deps,
  version: meson.project_version(),
  # Rises only when something public is removed or changes its meaning.
  soversion: 0,
  install: true,
)
plug_dep = declare_dependency(
  include_directories: include_directories('include'),
  link_with: libplug,
  dependencies: glib_dep,
)
meson.override_dependency('plug', plug_dep)

# The .pc file that meson makes for the build folder finds neither of these.
lib_devenv = environment()
lib_devenv.prepend('CPATH', meson.current_source_dir() / 'include')
lib_devenv.prepend('LIBRARY_PATH', meson.current_build_dir())
meson.add_devenv(lib_devenv)

install_subdir('include/plug', install_dir: get_option('includedir'))
import('pkgconfig').generate(
  name: 'Plug',
  filebase: 'plug',
  description: 'Reads and writes compressed avatar animation',
  # Named by hand, so that users of the shared library need no headers but ours and GLib's.
  libraries: ['-L${libdir}', '-lplug'],
  libraries_private: get_option('default_library') == 'shared' ? [] : lib_deps,
  requires: glib_dep,
  variables: [
    'protodir=' + '${prefix}' / get_option('datadir') / 'plug/proto',
    'pluginsdir=${libdir}/gstreamer-1.0',
  ],
)

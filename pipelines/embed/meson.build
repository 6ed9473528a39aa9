# The examples see only what an application would: the public headers and the shared library.
examples = {
  'read': [],
  'record': [plug_caps_dep, dependency('gstreamer-app-1.0', version: gst_version), math_dep],
  'play': [gst_dep],
}

if not meson.is_subproject()
  foreach name, needs : examples
    executable('example-' + name, name + '.c', dependencies: [plug_dep, needs])
  endforeach
  devenv.prepend('PATH', meson.current_build_dir())
endif

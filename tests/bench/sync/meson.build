executable('simulate-recording', 'simulate-recording.c',
  dependencies: [plugin_common_dep, gst_check_dep],
)
devenv_for_simulation = environment()
devenv_for_simulation.prepend('PATH', meson.current_build_dir())
meson.add_devenv(devenv_for_simulation)

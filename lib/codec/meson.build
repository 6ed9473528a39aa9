lib_sources += files()

subdir('delta')

subdir('cli')
subdir('embed')

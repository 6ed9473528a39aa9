subdir('net')

protoc = find_program('protoc-c', 'protoc')

proto_sources = []
proto_headers = []
foreach name : ['plug', 'plume']
  generated = custom_target(name + '.pb-c',
    input: name + '.proto',
    output: [name + '.pb-c.c', name + '.pb-c.h'],
    command: [protoc, '--proto_path=@CURRENT_SOURCE_DIR@', '--c_out=@OUTDIR@', '@INPUT@'],
  )
  proto_sources += generated[0]
  proto_headers += generated[1]
endforeach

proto_include = include_directories('.')

executable('net-traffic', 'traffic.c', 'takes.c', dependencies: plug_internal_dep)

/* A .plm file as a source. */
#pragma once

#include "formats/source.h"

/* As plug_plm_file_scan(). It replaces the streams of @source, which is a .plm. */
gboolean plug_plm_source_scan (PlugSource *source, GError **error);

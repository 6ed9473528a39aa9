/* Opens and writes recordings. These are the container's file and writer (plm/), joined to the code
 * that reads and makes PLUME's own Frames. */
#pragma once

#include "plm/file.h"
#include "plm/writer.h"

typedef enum {
  PLUG_PLM_LAYOUT_PLUG,  /* animation is stored as it comes */
  PLUG_PLM_LAYOUT_PLUME, /* as PLUME's own Frames */
} PlugPlmLayout;

/* Takes @input, even on failure. Reads the stored index, or scans a file that has none. */
PlugPlmFile *plug_plume_open (const PlugPlmInput *input, GError **error);
PlugPlmFile *plug_plume_open_bytes (GBytes *bytes, GError **error);

PlugPlmWriter *plug_plume_writer_new (PlugPlmLayout layout);

#include "plume/recording.h"

#include "plume/joiner.h"
#include "plume/splitter.h"

PlugPlmFile *
plug_plume_open (const PlugPlmInput *input, GError **error)
{
  return plug_plm_file_open (input, &plug_plume_splitter, error);
}

PlugPlmFile *
plug_plume_open_bytes (GBytes *bytes, GError **error)
{
  PlugPlmInput input;

  plug_plm_input_init_bytes (&input, bytes);
  return plug_plume_open (&input, error);
}

PlugPlmWriter *
plug_plume_writer_new (PlugPlmLayout layout)
{
  return plug_plm_writer_new (layout == PLUG_PLM_LAYOUT_PLUME ? &plug_plume_joiner : NULL);
}

#include "gstplugconfig.h"

#include <gst/gst.h>

#define PACKAGE "plug"

#define PLUG_ELEMENT(name) GST_ELEMENT_REGISTER_DECLARE (name);
PLUG_ELEMENTS
#undef PLUG_ELEMENT

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

#define PLUG_ELEMENT(name) registered &= GST_ELEMENT_REGISTER (name, plugin);
  PLUG_ELEMENTS
#undef PLUG_ELEMENT

  return registered;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, plug,
    "Capture, compress, record and play avatar animation", plugin_init, PLUG_VERSION, "MIT/X11",
    "Plug", "Unknown package origin")

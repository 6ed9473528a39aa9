#include <gst/gst.h>

#define PACKAGE "plug"

/* One row for each GST_ELEMENT_REGISTER_DEFINE. plugformats stands for the elements of every format
 * in the registry. */
/* clang-format off */
#define ELEMENTS(ROW) \
  ROW (plugaudiofill) \
  ROW (plugaudiosync) \
  ROW (plugaudiotranscode) \
  ROW (plugcurvefit) \
  ROW (plugdec) \
  ROW (plugdelta) \
  ROW (plugformats) \
  ROW (pluggltfenc) \
  ROW (plugmerge) \
  ROW (plugrate) \
  ROW (plugrender) \
  ROW (plugrenderbin) \
  ROW (plugretarget) \
  ROW (plugroomsrc) \
  ROW (plugselect) \
  ROW (plugtestsrc) \
  ROW (plugtrim) \
  ROW (plugudpsink) \
  ROW (plugudpsrc) \
  ROW (plugvrmaenc) \
  ROW (plugwavenc) \
  ROW (plugwavsrc) \
  ROW (plumedemux) \
  ROW (plumemux)
/* clang-format on */

#define DECLARE(name) GST_ELEMENT_REGISTER_DECLARE (name);
#define REGISTER(name) registered &= GST_ELEMENT_REGISTER (name, plugin);

ELEMENTS (DECLARE)

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  ELEMENTS (REGISTER)
  return registered;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, plug,
    "Capture, compress, record and play avatar animation", plugin_init, PLUG_VERSION, "MIT/X11",
    "Plug", "Unknown package origin")

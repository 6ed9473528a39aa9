#include <gst/gst.h>

#define PACKAGE "plug"

GST_ELEMENT_REGISTER_DECLARE (plugaudiosync);
GST_ELEMENT_REGISTER_DECLARE (plugbvhdec);
GST_ELEMENT_REGISTER_DECLARE (plugbvhenc);
GST_ELEMENT_REGISTER_DECLARE (plugcsvdec);
GST_ELEMENT_REGISTER_DECLARE (plugcsvenc);
GST_ELEMENT_REGISTER_DECLARE (plugcurvefit);
GST_ELEMENT_REGISTER_DECLARE (plugdec);
GST_ELEMENT_REGISTER_DECLARE (plugdelta);
GST_ELEMENT_REGISTER_DECLARE (pluggltfenc);
GST_ELEMENT_REGISTER_DECLARE (plugjsondec);
GST_ELEMENT_REGISTER_DECLARE (plugjsonenc);
GST_ELEMENT_REGISTER_DECLARE (plugrate);
GST_ELEMENT_REGISTER_DECLARE (plugrender);
GST_ELEMENT_REGISTER_DECLARE (plugrenderbin);
GST_ELEMENT_REGISTER_DECLARE (plugroomsrc);
GST_ELEMENT_REGISTER_DECLARE (plugselect);
GST_ELEMENT_REGISTER_DECLARE (plugtestsrc);
GST_ELEMENT_REGISTER_DECLARE (plugudpsink);
GST_ELEMENT_REGISTER_DECLARE (plugudpsrc);
GST_ELEMENT_REGISTER_DECLARE (plumedemux);
GST_ELEMENT_REGISTER_DECLARE (plumemux);

static gboolean
plugin_init (GstPlugin *plugin)
{
  gboolean registered = TRUE;

  registered &= GST_ELEMENT_REGISTER (plugaudiosync, plugin);
  registered &= GST_ELEMENT_REGISTER (plugbvhdec, plugin);
  registered &= GST_ELEMENT_REGISTER (plugbvhenc, plugin);
  registered &= GST_ELEMENT_REGISTER (plugcsvdec, plugin);
  registered &= GST_ELEMENT_REGISTER (plugcsvenc, plugin);
  registered &= GST_ELEMENT_REGISTER (plugcurvefit, plugin);
  registered &= GST_ELEMENT_REGISTER (plugdec, plugin);
  registered &= GST_ELEMENT_REGISTER (plugdelta, plugin);
  registered &= GST_ELEMENT_REGISTER (pluggltfenc, plugin);
  registered &= GST_ELEMENT_REGISTER (plugjsondec, plugin);
  registered &= GST_ELEMENT_REGISTER (plugjsonenc, plugin);
  registered &= GST_ELEMENT_REGISTER (plugrate, plugin);
  registered &= GST_ELEMENT_REGISTER (plugrender, plugin);
  registered &= GST_ELEMENT_REGISTER (plugrenderbin, plugin);
  registered &= GST_ELEMENT_REGISTER (plugroomsrc, plugin);
  registered &= GST_ELEMENT_REGISTER (plugselect, plugin);
  registered &= GST_ELEMENT_REGISTER (plugtestsrc, plugin);
  registered &= GST_ELEMENT_REGISTER (plugudpsink, plugin);
  registered &= GST_ELEMENT_REGISTER (plugudpsrc, plugin);
  registered &= GST_ELEMENT_REGISTER (plumedemux, plugin);
  registered &= GST_ELEMENT_REGISTER (plumemux, plugin);
  return registered;
}

GST_PLUGIN_DEFINE (GST_VERSION_MAJOR, GST_VERSION_MINOR, plug,
    "Capture, compress, record and play avatar animation", plugin_init, PLUG_VERSION, "MIT/X11",
    "Plug", "Unknown package origin")

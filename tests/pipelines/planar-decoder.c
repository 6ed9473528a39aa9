/* A plugin that stands in for libav's AAC decoder, which gives a plane for each channel. Its one
 * element decodes MP3 in that layout, under a name that the command trusts. */
#include <gst/gst.h>

#define PACKAGE "test"

static void
class_init (gpointer klass, gpointer unused)
{
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE (
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS ("audio/mpeg, parsed = true"));
  static GstStaticPadTemplate src =
      GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("audio/x-raw"));

  gst_element_class_add_static_pad_template (klass, &sink);
  gst_element_class_add_static_pad_template (klass, &src);
  gst_element_class_set_static_metadata (klass, "Planar", "Codec/Decoder/Audio", "Planar", "Tests");
}

static void
instance_init (GTypeInstance *self, gpointer klass)
{
  GstElement *parts = gst_parse_bin_from_description (
      "mpg123audiodec ! audioconvert ! capsfilter caps=audio/x-raw,layout=non-interleaved", TRUE,
      NULL);

  gst_bin_add (GST_BIN (self), parts);
  for (GList *pad = parts->pads; pad != NULL; pad = pad->next)
    gst_element_add_pad (
        GST_ELEMENT (self), gst_ghost_pad_new (GST_PAD_NAME (pad->data), pad->data));
}

static gboolean
plugin_init (GstPlugin *plugin)
{
  return gst_element_register (plugin, "avdec_aac_planar", GST_RANK_PRIMARY + 10,
      g_type_register_static_simple (GST_TYPE_BIN, "PlanarDecoder", sizeof (GstBinClass),
          class_init, sizeof (GstBin), instance_init, 0));
}

GST_PLUGIN_DEFINE (
    GST_VERSION_MAJOR, GST_VERSION_MINOR, planar, "Planar", plugin_init, "1", "unknown", "-", "-")

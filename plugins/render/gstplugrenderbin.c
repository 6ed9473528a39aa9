/**
 * SECTION:element-plugrenderbin
 *
 * plugdec and plugrender in one element, for players to plug in by themselves. playbin3 allows one
 * decoder between a demuxer and its video sink.
 *
 * |[
 * gst-launch-1.0 filesrc location=take.plm ! plumedemux ! plugrenderbin ! videoconvert ! \
 *     autovideosink
 * ]|
 */
#include "render/gstplugrenderbin.h"

#include "codec/gstplugdec.h"
#include "render/gstplugrender.h"

static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK,
    GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_CURVES "; " GST_PLUG_DELTA "; " GST_PLUG_RAW));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS ("video/x-raw"));

struct _GstPlugRenderBin {
  GstBin parent;
};

G_DEFINE_TYPE (GstPlugRenderBin, gst_plug_render_bin, GST_TYPE_BIN)
/* It outranks plugdec, which takes the same caps but gives nothing that a player can show. */
GST_ELEMENT_REGISTER_DEFINE (
    plugrenderbin, "plugrenderbin", GST_RANK_MARGINAL + 1, GST_TYPE_PLUG_RENDER_BIN);

static void
gst_plug_render_bin_class_init (GstPlugRenderBinClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  gst_element_class_set_static_metadata (element_class, "Animation decoder and renderer",
      "Codec/Decoder/Video", "Decodes animation and draws it, for players",
      "The Plug contributors");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
}

static void
expose_pad (GstElement *bin, GstElement *child, const char *name)
{
  g_autoptr (GstPad) target = gst_element_get_static_pad (child, name);

  gst_element_add_pad (bin,
      gst_ghost_pad_new_from_template (name, target, gst_element_get_pad_template (bin, name)));
}

static void
gst_plug_render_bin_init (GstPlugRenderBin *self)
{
  GstElement *decoder = g_object_new (GST_TYPE_PLUG_DEC, NULL);
  GstElement *renderer = g_object_new (GST_TYPE_PLUG_RENDER, NULL);

  gst_bin_add_many (GST_BIN (self), decoder, renderer, NULL);
  gst_element_link (decoder, renderer);
  expose_pad (GST_ELEMENT (self), decoder, "sink");
  expose_pad (GST_ELEMENT (self), renderer, "src");
}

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
#include "../codec/gstplugdec.h"
#include "gstplugpads.h"
#include "gstplugrender.h"

#define GST_TYPE_PLUG_RENDER_BIN (gst_plug_render_bin_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRenderBin, gst_plug_render_bin, GST, PLUG_RENDER_BIN, GstBin)

struct _GstPlugRenderBin {
  GstBin parent;
};

G_DEFINE_TYPE (GstPlugRenderBin, gst_plug_render_bin, GST_TYPE_BIN)
GST_ELEMENT_REGISTER_DECLARE (plugrenderbin);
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
  gst_plug_class_add_pads (klass, GST_PLUG_DEC_SINK_CAPS, "video/x-raw");
}

static void
gst_plug_render_bin_init (GstPlugRenderBin *self)
{
  GstElement *decoder = g_object_new (GST_TYPE_PLUG_DEC, NULL);
  GstElement *renderer = g_object_new (GST_TYPE_PLUG_RENDER, NULL);

  gst_bin_add_many (GST_BIN (self), decoder, renderer, NULL);
  gst_element_link (decoder, renderer);
  gst_plug_add_ghost_pad (self, decoder, "sink");
  gst_plug_add_ghost_pad (self, renderer, "src");
}

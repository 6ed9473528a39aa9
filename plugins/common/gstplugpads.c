#include "gstplugpads.h"

static void
add_template (gpointer klass, const char *name, GstPadDirection direction, const char *text)
{
  g_autoptr (GstCaps) caps = gst_caps_from_string (text);

  gst_element_class_add_pad_template (
      klass, gst_pad_template_new (name, direction, GST_PAD_ALWAYS, caps));
}

void
gst_plug_class_add_pads (gpointer klass, const char *sink, const char *src)
{
  if (sink != NULL)
    add_template (klass, "sink", GST_PAD_SINK, sink);
  if (src != NULL)
    add_template (klass, "src", GST_PAD_SRC, src);
}

GstPad *
gst_plug_add_sink_pad (gpointer element, GstPadChainFunction chain, GstPadEventFunction event)
{
  GstPad *pad = gst_pad_new_from_template (gst_element_get_pad_template (element, "sink"), "sink");

  gst_pad_set_chain_function (pad, chain);
  gst_pad_set_event_function (pad, event);
  gst_element_add_pad (element, pad);
  return pad;
}

GstPad *
gst_plug_add_src_pad (gpointer element)
{
  GstPad *pad = gst_pad_new_from_template (gst_element_get_pad_template (element, "src"), "src");

  gst_element_add_pad (element, pad);
  return pad;
}

GstPad *
gst_plug_add_ghost_pad (gpointer bin, GstElement *child, const char *name)
{
  g_autoptr (GstPad) target = gst_element_get_static_pad (child, name);
  GstPad *pad =
      gst_ghost_pad_new_from_template (name, target, gst_element_get_pad_template (bin, name));

  gst_element_add_pad (bin, pad);
  return pad;
}

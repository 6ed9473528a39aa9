#include "gstplugsync.h"

GST_DEBUG_CATEGORY (gst_plug_audio_sync_debug);
#define GST_CAT_DEFAULT gst_plug_audio_sync_debug

static GstIterator *
iterate_other_pad (GstPad *pad, GstObject *parent)
{
  g_auto (GValue) other = G_VALUE_INIT;

  g_value_init (&other, GST_TYPE_PAD);
  GST_OBJECT_LOCK (pad);
  g_value_set_object (&other, gst_pad_get_element_private (pad));
  GST_OBJECT_UNLOCK (pad);
  return g_value_get_object (&other) != NULL ? gst_iterator_new_single (GST_TYPE_PAD, &other)
                                             : NULL;
}

static void
point_to (GstPad *pad, GstPad *other)
{
  GST_OBJECT_LOCK (pad);
  gst_pad_set_element_private (pad, other);
  GST_OBJECT_UNLOCK (pad);
  gst_pad_set_iterate_internal_links_function (pad, iterate_other_pad);
  GST_PAD_SET_PROXY_CAPS (pad);
}

void
gst_plug_sync_pair_pads (GstPad *sinkpad, GstPad *srcpad)
{
  point_to (sinkpad, srcpad);
  point_to (srcpad, sinkpad);
}

void
gst_plug_sync_unpair_pads (GstPad *sinkpad, GstPad *srcpad)
{
  point_to (sinkpad, NULL);
  point_to (srcpad, NULL);
}

gboolean
gst_plug_sync_accept_segment (GstPad *sinkpad, GstEvent *event)
{
  const GstSegment *segment;

  gst_event_parse_segment (event, &segment);
  if (segment->format == GST_FORMAT_TIME && segment->rate == 1)
    return TRUE;
  GST_ELEMENT_ERROR (GST_PAD_PARENT (sinkpad), STREAM, FORMAT,
      ("%s needs a stream with timestamps, played at normal speed", GST_PAD_NAME (sinkpad)),
      ("format %s, rate %g", gst_format_get_name (segment->format), segment->rate));
  return FALSE;
}

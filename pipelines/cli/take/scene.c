#include "take/scene.h"

#include "common/gstplugstream.h"
#include "plm/sample.h"

gboolean
cli_source_has_scene (const CliSource *source)
{
  for (guint i = 0; i < source->streams->len; i++) {
    const CliStream *stream = g_ptr_array_index (source->streams, i);

    if (stream->header != NULL &&
        plug_header_get_metadata (stream->header, PLUG_PLM_SCENE_KEY) != NULL)
      return TRUE;
  }
  return FALSE;
}

static gboolean
is_scene_frame (GstBuffer *buffer)
{
  PlugPlmSample sample;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return FALSE;

  gboolean is_one = plug_plm_sample_parse (map.data, map.size, &sample) &&
      plug_plm_sample_is (&sample, PLUG_PLM_TYPE_SCENE_FRAME);

  gst_buffer_unmap (buffer, &map);
  return is_one;
}

static GstPadProbeReturn
drop_scene_frame (GstPad *pad, GstPadProbeInfo *info, gpointer unused)
{
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);

  if (!is_scene_frame (buffer))
    return GST_PAD_PROBE_OK;
  /* The muxer still has to learn that time has moved on. */
  if (GST_BUFFER_PTS_IS_VALID (buffer))
    gst_pad_push_event (pad, gst_plug_event_new_filler (GST_BUFFER_PTS (buffer), 0));
  return GST_PAD_PROBE_DROP;
}

GstElement *
cli_scene_frame_dropper_new (void)
{
  GstElement *dropper = gst_element_factory_make ("identity", NULL);
  g_autoptr (GstPad) pad = gst_element_get_static_pad (dropper, "src");

  gst_pad_add_probe (pad, GST_PAD_PROBE_TYPE_BUFFER, drop_scene_frame, NULL, NULL);
  return dropper;
}

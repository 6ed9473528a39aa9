#include "input/scene.h"

#include "gstplugstream.h"
#include "model/resample.h"
#include "plume/editor.h"
#include "stream/packet.h"

typedef struct {
  GstElement *element;
  GstPad *srcpad;
  PlugPlumeSceneEditor *editor; /* NULL to drop every SceneFrame */
  PlugRate rate;
  GstClockTime latest; /* of the SceneFrames so far */
  GstClockTime due;    /* the next frame, into which the editor merges them; or none */
  gboolean has_begun;
} Follower;

static void
follower_free (gpointer data)
{
  Follower *follower = data;

  g_clear_pointer (&follower->editor, plug_plume_scene_editor_free);
  g_free (follower);
}

static GstFlowReturn
push_held (Follower *follower)
{
  GstClockTime time = follower->due;

  if (!GST_CLOCK_TIME_IS_VALID (time))
    return GST_FLOW_OK;

  g_autoptr (GBytes) sample = plug_plume_scene_editor_pop (follower->editor, time);
  GstBuffer *buffer = gst_buffer_new_wrapped_bytes (sample);

  GST_BUFFER_PTS (buffer) = time;
  follower->due = GST_CLOCK_TIME_NONE;
  follower->has_begun = TRUE;
  return gst_pad_push (follower->srcpad, buffer);
}

static GstClockTime
frame_time (const Follower *follower, GstClockTime time)
{
  PlugRate rate = follower->rate;

  return rate.n > 0 ? plug_next_tick_time (rate.n, rate.d, time) : time;
}

static GstFlowReturn
push_if_due (Follower *follower, GstClockTime time)
{
  gboolean is_due = GST_CLOCK_TIME_IS_VALID (time) && frame_time (follower, time) > follower->due;

  return is_due ? push_held (follower) : GST_FLOW_OK;
}

static GstFlowReturn
add_scene_frame (Follower *follower, GstClockTime time, const PlugPlmSample *sample)
{
  g_autoptr (GError) error = NULL;

  if (GST_CLOCK_TIME_IS_VALID (time))
    follower->latest = MAX (follower->latest, time);
  if (follower->editor == NULL) {
    /* The muxer still has to learn that time has moved on. */
    gst_pad_push_event (follower->srcpad, gst_plug_event_new_filler (follower->latest, 0));
    return GST_FLOW_OK;
  }
  if (!plug_plume_scene_editor_add (follower->editor, sample, &error)) {
    gst_plug_post_error (follower->element, error);
    return GST_FLOW_ERROR;
  }
  follower->due = frame_time (follower, follower->latest);
  return follower->rate.n == 0 ? push_held (follower) : GST_FLOW_OK;
}

static GstPadProbeReturn
follow_buffer (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  GstBuffer *buffer = gst_pad_probe_info_get_buffer (info);
  GstFlowReturn flow = push_if_due (data, GST_BUFFER_PTS (buffer));
  PlugPlmSample sample;
  GstMapInfo map;

  if (!gst_buffer_map (buffer, &map, GST_MAP_READ))
    return GST_PAD_PROBE_OK;

  gboolean is_scene_frame = plug_plm_sample_parse (map.data, map.size, &sample) &&
      plug_plm_sample_is (&sample, PLUG_PLM_TYPE_SCENE_FRAME);

  if (is_scene_frame && flow == GST_FLOW_OK)
    flow = add_scene_frame (data, GST_BUFFER_PTS (buffer), &sample);
  gst_buffer_unmap (buffer, &map);
  if (!is_scene_frame)
    return GST_PAD_PROBE_OK;
  gst_buffer_unref (buffer);
  GST_PAD_PROBE_INFO_FLOW_RETURN (info) = flow;
  return GST_PAD_PROBE_HANDLED;
}

static GstPadProbeReturn
follow_event (GstPad *pad, GstPadProbeInfo *info, gpointer data)
{
  Follower *follower = data;
  GstEvent *event = gst_pad_probe_info_get_event (info);
  GstClockTime time;
  GstClockTime duration;

  if (GST_EVENT_TYPE (event) == GST_EVENT_GAP) {
    gst_event_parse_gap (event, &time, &duration);
    push_if_due (follower, plug_span_end (time, duration));
  }
  /* Resampling gives no frame after the last one recorded, unless it would give none at all. */
  if (GST_EVENT_TYPE (event) == GST_EVENT_EOS &&
      (follower->due <= follower->latest + PLUG_RESAMPLE_SNAP || !follower->has_begun))
    push_held (follower);
  return GST_PAD_PROBE_OK;
}

GstElement *
cli_scene_follower_new (const CliEdit *scene, PlugHeader *header)
{
  GstElement *element = gst_element_factory_make ("identity", NULL);
  g_autoptr (GstPad) sinkpad = gst_element_get_static_pad (element, "sink");
  g_autoptr (GstPad) srcpad = gst_element_get_static_pad (element, "src");
  Follower *follower = g_new (Follower, 1);

  *follower = (Follower){ .element = element, .srcpad = srcpad, .due = GST_CLOCK_TIME_NONE };
  if (scene != NULL) {
    g_autoptr (PlugHeader) selected = cli_edit_dup_selected_header (scene, header);

    follower->editor = plug_plume_scene_editor_new ();
    follower->rate = cli_edit_get_rate (scene);
    plug_plume_scene_editor_follow (follower->editor, header, selected != NULL ? selected : header);
  }
  gst_pad_add_probe (sinkpad, GST_PAD_PROBE_TYPE_BUFFER, follow_buffer, follower, follower_free);
  gst_pad_add_probe (sinkpad, GST_PAD_PROBE_TYPE_EVENT_DOWNSTREAM, follow_event, follower, NULL);
  return element;
}

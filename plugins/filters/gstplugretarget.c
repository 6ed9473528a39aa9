/**
 * SECTION:element-plugretarget
 *
 * Puts a performance on a character: a humanoid's motion on its skeleton, and a face on its shapes
 * or expressions. With no #GstPlugRetarget:character the result is a T-posed humanoid of human
 * size, as VRM Animation and VMC have it, and weights pass as they are.
 *
 * From a file it first reads up to five minutes, to learn the rig and find the floor. Live, it
 * gives each frame at once, and learns as it goes. It does so too if a file's stream stalls
 * while it is read ahead. Caps come with the first frame.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! plugretarget ! plugbvhenc ! \
 *     filesink location=humanoid.bvh
 * ]|
 */
#include "base/containers.h"
#include "base/error.h"
#include "formats/bone-overrides.h"
#include "formats/gltf/character/file.h"
#include "gstplugfields.h"
#include "gstplugfilter.h"
#include "model/remap.h"
#include "retarget/retargeter.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_retarget_debug);
#define GST_CAT_DEFAULT gst_plug_retarget_debug

#define LIVE_PATIENCE 120 /* frames */

/* Input has stalled once this many checks in a row find nothing new. One long timeout would also
 * end when the whole process had been paused. */
#define N_STALL_CHECKS 10
#define DEFAULT_STALL_TIMEOUT (2 * GST_SECOND)

#define GST_TYPE_PLUG_RETARGET (gst_plug_retarget_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugRetarget, gst_plug_retarget, GST, PLUG_RETARGET, GstPlugFilter)

struct _GstPlugRetarget {
  GstPlugFilter parent;

  /* Under the object lock. */
  char *character;
  char *bone_map;
  gboolean maps_character;
  PlugFeet feet;
  PlugHeadSource head;
  GstClockTime stall_timeout;

  /* Under the sink pad's stream lock, which the timer takes too. */
  PlugRetargeter *retargeter;
  PlugHeader *whole; /* the union of the stream's headers, or NULL if that is unknown */
  PlugRemap *remap;  /* to the nodes and properties of @whole, or NULL */
  float *remapped;
  GstEvent *segment; /* waits for the first caps */
  gboolean is_discont;
  GstFlowReturn flow;
  guint n_idle_checks;
};

G_DEFINE_TYPE (GstPlugRetarget, gst_plug_retarget, GST_TYPE_PLUG_FILTER)
GST_ELEMENT_REGISTER_DECLARE (plugretarget);
GST_ELEMENT_REGISTER_DEFINE (plugretarget, "plugretarget", GST_RANK_NONE, GST_TYPE_PLUG_RETARGET);

static void
gst_plug_retarget_push_segment (GstPlugRetarget *self)
{
  if (self->segment != NULL)
    gst_pad_push_event (self->parent.srcpad, g_steal_pointer (&self->segment));
}

static void
gst_plug_retarget_on_header (gpointer user_data, PlugHeader *header)
{
  GstPlugRetarget *self = user_data;

  GST_DEBUG_OBJECT (self, "%u nodes, %u properties", header->n_nodes, header->n_properties);
  /* A failure shows as the flow of the frame that follows. */
  gst_plug_filter_push_header (&self->parent, PLUG_ENCODING_RAW, header);
  gst_plug_retarget_push_segment (self);
}

static void
gst_plug_retarget_on_frame (gpointer user_data, guint64 time, guint64 duration, const float *values)
{
  GstPlugRetarget *self = user_data;

  if (self->flow != GST_FLOW_OK)
    return;
  if (values == NULL) {
    gst_pad_push_event (self->parent.srcpad, gst_event_new_gap (time, duration));
    return;
  }

  GstBuffer *frame = gst_plug_frame_new (self->parent.output_header, values, time, duration);

  if (self->is_discont)
    GST_BUFFER_FLAG_SET (frame, GST_BUFFER_FLAG_DISCONT);
  self->is_discont = FALSE;
  self->flow = gst_pad_push (self->parent.srcpad, frame);
}

static void
gst_plug_retarget_on_message (gpointer user_data, const char *text, gboolean is_warning)
{
  if (is_warning)
    GST_ELEMENT_WARNING (user_data, STREAM, FORMAT, ("%s", text), (NULL));
  else
    GST_ELEMENT_INFO (user_data, STREAM, FORMAT, ("%s", text), ("%s", text));
}

static const PlugRetargetOutput output = { gst_plug_retarget_on_header, gst_plug_retarget_on_frame,
  gst_plug_retarget_on_message };

static gboolean
gst_plug_retarget_start (GstPlugRetarget *self, GError **error)
{
  g_autoptr (GstQuery) latency = gst_query_new_latency ();
  g_auto (PlugBoneOverrides) overrides = { 0 };
  g_autoptr (PlugCharacterFile) file = NULL;

  GST_OBJECT_LOCK (self);
  g_autofree char *character = g_strdup (self->character);
  g_autofree char *bone_map = g_strdup (self->bone_map);
  gboolean maps_character = self->maps_character;
  PlugRetargetOptions options = {
    .feet = self->feet, .head = self->head, .patience = LIVE_PATIENCE
  };
  GST_OBJECT_UNLOCK (self);

  if (bone_map != NULL && !plug_bone_overrides_read (bone_map, &overrides, error))
    return FALSE;
  if (maps_character && character == NULL)
    return plug_fail (
        error, PLUG_ERROR_NOT_FOUND, "map-character has no effect without a character");
  if (maps_character && !plug_bone_overrides_give_to_character (&overrides, error))
    return FALSE;
  if (character != NULL) {
    file = plug_character_file_open (character, overrides.character, error);
    if (file == NULL)
      return FALSE;
    if (file->warning != NULL)
      GST_ELEMENT_WARNING (
          self, STREAM, FORMAT, ("%s: %s", file->character->name, file->warning), (NULL));
    options.character = plug_character_file_get_character (file);
  }
  if (gst_pad_peer_query (self->parent.sinkpad, latency))
    gst_query_parse_latency (latency, &options.is_live, NULL, NULL);
  GST_DEBUG_OBJECT (self, "live: %d", options.is_live);

  options.bone_overrides = overrides.take;
  self->retargeter = plug_retargeter_new (&options, &output, self);
  self->whole = gst_plug_pad_query_union (self->parent.sinkpad);
  return TRUE;
}

/* A body may come into a file's stream late, or bone by bone. Reading every frame as one of the
 * union gives one rig to learn, and the same properties in every header that goes out. */
static PlugHeader *
gst_plug_retarget_widen (GstPlugRetarget *self, PlugHeader *header, GError **error)
{
  g_clear_pointer (&self->remap, plug_remap_free);
  if (self->whole == NULL || plug_header_equal (self->whole, header))
    return plug_header_ref (header);

  g_autoptr (PlugHeader) both = plug_header_union (self->whole, header, error);
  g_autoptr (PlugHeader) wide = both != NULL ? plug_header_copy (both) : NULL;

  if (wide == NULL)
    return NULL;
  PLUG_FOR_TREE (entry, header->metadata)
    plug_header_set_metadata (wide, g_tree_node_key (entry), g_tree_node_value (entry));
  if (!plug_header_seal (wide, error))
    return NULL;
  self->remap = plug_remap_new (header, wide);
  self->remapped = g_renew (float, self->remapped, wide->n_values + 1);
  return g_steal_pointer (&wide);
}

static gboolean
gst_plug_retarget_set_setup (GstPlugFilter *filter, GError **error)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);

  if (self->retargeter == NULL && !gst_plug_retarget_start (self, error))
    return FALSE;

  g_autoptr (PlugHeader) header = gst_plug_retarget_widen (self, filter->header, error);

  return header != NULL && plug_retargeter_set_header (self->retargeter, header, error);
}

static void
gst_plug_retarget_watch_for_stall (GstPlugRetarget *self)
{
  if (self->parent.timer != NULL || !plug_retargeter_is_holding (self->retargeter))
    return;

  GST_OBJECT_LOCK (self);
  GstClockTime timeout = self->stall_timeout;
  GST_OBJECT_UNLOCK (self);

  if (timeout > 0)
    gst_plug_filter_start_timer (&self->parent, timeout / N_STALL_CHECKS);
}

/* A demuxer blocks when the queue of its audio is full, and that waits for our sink to preroll. So
 * the frames that are held have to go out without more to learn from. */
static void
gst_plug_retarget_time_out (GstPlugFilter *filter)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);
  g_autoptr (GError) error = NULL;

  if (++self->n_idle_checks < N_STALL_CHECKS) {
    gst_plug_retarget_watch_for_stall (self);
  } else if (plug_retargeter_is_holding (self->retargeter)) {
    gst_plug_retarget_on_message (self,
        "the stream stalled while it was being read ahead, so it is retargeted as if it were live",
        FALSE);
    if (!plug_retargeter_go_live (self->retargeter, &error))
      gst_plug_filter_refuse_input (filter, error);
  }
}

static GstFlowReturn
gst_plug_retarget_feed (
    GstPlugRetarget *self, GstClockTime time, GstClockTime duration, const float *values)
{
  g_autoptr (GError) error = NULL;

  self->flow = GST_FLOW_OK;
  if (values != NULL && self->remap != NULL) {
    plug_remap_apply (self->remap, values, self->remapped);
    values = self->remapped;
  }
  if (!plug_retargeter_push (self->retargeter, time, duration, values, &error)) {
    gst_plug_filter_refuse_input (&self->parent, error);
    return GST_FLOW_ERROR;
  }
  self->n_idle_checks = 0;
  gst_plug_retarget_watch_for_stall (self);
  return self->flow;
}

static GstFlowReturn
gst_plug_retarget_handle_frame (GstPlugFilter *filter, GstBuffer *frame, const float *values)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);

  self->is_discont |= GST_BUFFER_IS_DISCONT (frame);
  return gst_plug_retarget_feed (self, GST_BUFFER_PTS (frame), GST_BUFFER_DURATION (frame), values);
}

static gboolean
gst_plug_retarget_handle_gap (GstPlugFilter *filter, GstEvent *gap)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);
  GstClockTime time;
  GstClockTime duration;

  self->n_idle_checks = 0;
  /* Time cannot move on past frames that are held. */
  if (filter->header == NULL || gst_plug_event_is_filler (gap))
    return filter->output_header == NULL ||
        (self->retargeter != NULL && plug_retargeter_is_holding (self->retargeter)) ||
        gst_pad_push_event (filter->srcpad, gst_event_ref (gap));
  gst_event_parse_gap (gap, &time, &duration);
  gst_plug_retarget_feed (self, time, duration, NULL);
  return TRUE;
}

static void
gst_plug_retarget_drain (GstPlugFilter *filter)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);
  g_autoptr (GError) error = NULL;

  self->flow = GST_FLOW_OK;
  gst_plug_filter_stop_timer (filter);
  if (filter->header == NULL)
    return;
  if (!plug_retargeter_drain (self->retargeter, &error))
    gst_plug_filter_refuse_input (filter, error);
  /* No later frame will carry this back to the source, which would report it. */
  else if (self->flow == GST_FLOW_NOT_NEGOTIATED)
    GST_ELEMENT_FLOW_ERROR (self, self->flow);
}

static gboolean
gst_plug_retarget_sink_event (GstPlugFilter *filter, GstEvent *event)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);
  GstEventType type = GST_EVENT_TYPE (event);

  if (type == GST_EVENT_SEGMENT || type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE)
    gst_plug_retarget_drain (filter);
  if (type == GST_EVENT_EOS || type == GST_EVENT_SEGMENT_DONE)
    gst_plug_retarget_push_segment (self);
  if (type != GST_EVENT_SEGMENT || filter->output_header != NULL)
    return GST_PLUG_FILTER_CLASS (gst_plug_retarget_parent_class)->sink_event (filter, event);
  gst_event_take (&self->segment, event);
  return TRUE;
}

/* It leaves the union of headers unanswered: where that is known, the first caps are the union. */
static gboolean
gst_plug_retarget_query (GstPlugFilter *filter, GstPad *pad, GstQuery *query)
{
  return !gst_plug_query_is_union (query) &&
      GST_PLUG_FILTER_CLASS (gst_plug_retarget_parent_class)->query (filter, pad, query);
}

static void
gst_plug_retarget_reset (GstPlugFilter *filter)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);

  gst_clear_event (&self->segment);
  if (self->retargeter != NULL)
    plug_retargeter_reset (self->retargeter);
}

static void
gst_plug_retarget_stop (GstPlugFilter *filter)
{
  GstPlugRetarget *self = GST_PLUG_RETARGET (filter);

  g_clear_pointer (&self->retargeter, plug_retargeter_free);
  g_clear_pointer (&self->whole, plug_header_unref);
  g_clear_pointer (&self->remap, plug_remap_free);
  g_clear_pointer (&self->remapped, g_free);
}

static void
gst_plug_retarget_add_properties (GstPlugRetargetClass *klass)
{
  static const GEnumValue feet[] = {
    { PLUG_FEET_PLANT, "Bend the legs so that a foot on the floor does not slide", "plant" },
    { PLUG_FEET_FREE, "Keep the direction of every limb", "free" },
    { 0 },
  };
  static const GEnumValue heads[] = {
    { PLUG_HEAD_AUTO, "The face if its angles move, and otherwise the body", "auto" },
    { PLUG_HEAD_FACE, "The face tracker's angles", "face" },
    { PLUG_HEAD_BODY, "The body's own head", "body" },
    { 0 },
  };

  gst_plug_class_add_field (klass, offsetof (GstPlugRetarget, character),
      g_param_spec_string ("character", "Character",
          "The character's .vrm, .glb or .gltf file (NULL = a T-posed humanoid)", NULL,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugRetarget, bone_map),
      g_param_spec_string ("bone-map", "Bone map",
          "A JSON file that says which node is which bone, in place of a guess", NULL,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugRetarget, maps_character),
      g_param_spec_boolean ("map-character", "Map character",
          "Whether the keys at the top of the bone map are the character's, and not the take's",
          FALSE, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugRetarget, feet),
      g_param_spec_enum ("feet", "Feet", "What to keep where the legs have other proportions",
          g_enum_register_static ("GstPlugRetargetFeet", feet), PLUG_FEET_PLANT,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugRetarget, head),
      g_param_spec_enum ("head", "Head", "What turns the head, given both a face and a body",
          g_enum_register_static ("GstPlugRetargetHead", heads), PLUG_HEAD_AUTO,
          GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugRetarget, stall_timeout),
      g_param_spec_uint64 ("stall-timeout", "Stall timeout",
          "Nanoseconds with no input after which it stops reading ahead, and goes on as if live "
          "(0 = never)",
          0, 3600 * GST_SECOND, DEFAULT_STALL_TIMEOUT, GST_PLUG_FIELD_READY));
}

static void
gst_plug_retarget_class_init (GstPlugRetargetClass *klass)
{
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_retarget_debug, "plugretarget", 0, "Animation retargeter");

  gst_plug_retarget_add_properties (klass);
  gst_element_class_set_static_metadata (GST_ELEMENT_CLASS (klass), "Animation retargeter",
      "Filter/Converter/Animation", "Puts a body and a face on a character",
      "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, GST_PLUG_RAW);

  filter_class->set_setup = gst_plug_retarget_set_setup;
  filter_class->handle_frame = gst_plug_retarget_handle_frame;
  filter_class->handle_gap = gst_plug_retarget_handle_gap;
  filter_class->sink_event = gst_plug_retarget_sink_event;
  filter_class->query = gst_plug_retarget_query;
  filter_class->drain = gst_plug_retarget_drain;
  filter_class->time_out = gst_plug_retarget_time_out;
  filter_class->reset = gst_plug_retarget_reset;
  filter_class->stop = gst_plug_retarget_stop;
}

static void
gst_plug_retarget_init (GstPlugRetarget *self)
{
  gst_plug_fields_init (self);
}

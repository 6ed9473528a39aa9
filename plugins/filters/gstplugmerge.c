/**
 * SECTION:element-plugmerge
 *
 * Joins streams, such as a face and a body, into one performer by their running times. Frames come
 * at the times of the fastest input, and the others are interpolated. An input that has not begun,
 * has ended or is in a gap holds its nearest values, so the output has a gap only where all do.
 *
 * One thread may feed every input, so it needs no queues.
 *
 * |[
 * gst-launch-1.0 plugmerge name=merge ! plugcsvenc ! filesink location=performer.csv \
 *     plugtestsrc num-buffers=90 ! plugselect select=Hips ! merge. \
 *     plugtestsrc pattern=face num-buffers=90 ! merge.
 * ]|
 */
#include "base/containers.h"
#include "edit/join.h"
#include "gstplugfields.h"
#include "gstplugmergeinput.h"
#include "gstplugpads.h"

#define DEFAULT_LATENCY (100 * GST_MSECOND)
#define MAX_LATENCY (3600 * GST_SECOND)

#define GST_TYPE_PLUG_MERGE (gst_plug_merge_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugMerge, gst_plug_merge, GST, PLUG_MERGE, GstElement)

G_DEFINE_TYPE (GstPlugMerge, gst_plug_merge, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DECLARE (plugmerge);
GST_ELEMENT_REGISTER_DEFINE (plugmerge, "plugmerge", GST_RANK_NONE, GST_TYPE_PLUG_MERGE);

static gboolean
answer_latency (GstPlugMerge *self, GstQuery *query)
{
  gboolean is_live;
  GstClockTime least;

  if (!gst_pad_query_default (self->srcpad, GST_OBJECT (self), query))
    return FALSE;
  gst_query_parse_latency (query, &is_live, &least, NULL);
  GST_OBJECT_LOCK (self);
  self->upstream_latency = is_live ? least : GST_CLOCK_TIME_NONE;
  /* Its inputs have room for any delay. */
  if (is_live)
    gst_query_set_latency (query, TRUE, least + self->latency, GST_CLOCK_TIME_NONE);
  GST_OBJECT_UNLOCK (self);
  return TRUE;
}

static gboolean
add_duration (GstElement *element, GstPad *pad, gpointer data)
{
  gint64 *longest = data;
  gint64 duration;

  if (gst_pad_peer_query_duration (pad, GST_FORMAT_TIME, &duration))
    *longest = MAX (*longest, duration);
  return TRUE;
}

static gboolean
answer_duration (GstPlugMerge *self, GstQuery *query)
{
  gint64 longest = -1;
  GstFormat format;

  gst_query_parse_duration (query, &format, NULL);
  if (format == GST_FORMAT_TIME)
    gst_element_foreach_sink_pad (GST_ELEMENT (self), add_duration, &longest);
  if (longest >= 0)
    gst_query_set_duration (query, format, longest);
  return longest >= 0;
}

typedef struct {
  GPtrArray *headers;
  gboolean is_known;
} Union;

/* An input whose source knows of no other header counts with the one that it has. */
static gboolean
add_union (GstElement *element, GstPad *pad, gpointer data)
{
  const GstPlugMergeInput *input = gst_pad_get_element_private (pad);
  PlugHeader *header = gst_plug_pad_query_union (pad);
  Union *all = data;

  all->is_known |= header != NULL;
  GST_OBJECT_LOCK (element);
  if (header == NULL && input->header != NULL)
    header = plug_header_ref (input->header);
  GST_OBJECT_UNLOCK (element);
  if (header != NULL)
    g_ptr_array_add (all->headers, header);
  return TRUE;
}

static gboolean
answer_union (GstPlugMerge *self, GstQuery *query)
{
  g_autoptr (GPtrArray) headers =
      g_ptr_array_new_with_free_func ((GDestroyNotify) plug_header_unref);
  Union all = { headers, FALSE };

  gst_element_foreach_sink_pad (GST_ELEMENT (self), add_union, &all);

  g_autoptr (PlugJoin) join = all.is_known ? plug_join_new (headers, NULL) : NULL;

  if (join != NULL)
    gst_plug_query_set_union (query, join->header);
  return join != NULL;
}

static gboolean
gst_plug_merge_src_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  if (GST_QUERY_TYPE (query) == GST_QUERY_LATENCY)
    return answer_latency (GST_PLUG_MERGE (parent), query);
  if (GST_QUERY_TYPE (query) == GST_QUERY_DURATION)
    return answer_duration (GST_PLUG_MERGE (parent), query);
  if (gst_plug_query_is_union (query))
    return answer_union (GST_PLUG_MERGE (parent), query);
  return gst_pad_query_default (pad, parent, query);
}

/* A serialized query could reach downstream from two threads at once. */
static gboolean
gst_plug_merge_sink_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  return !GST_QUERY_IS_SERIALIZED (query) && gst_pad_query_default (pad, parent, query);
}

static void
free_input (gpointer data)
{
  GstPlugMergeInput *input = data;

  g_clear_pointer (&input->header, plug_header_unref);
  gst_clear_event (&input->end);
  g_free (input);
}

/* @name, or else the first that is free. NULL if @name is taken. */
static char *
choose_pad_name (GstElement *element, const char *name)
{
  for (guint i = 0;; i++) {
    g_autofree char *choice = name != NULL ? g_strdup (name) : g_strdup_printf ("sink_%u", i);
    g_autoptr (GstPad) taken = gst_element_get_static_pad (element, choice);

    if (taken == NULL || name != NULL)
      return taken == NULL ? g_steal_pointer (&choice) : NULL;
  }
}

static GstPad *
gst_plug_merge_request_new_pad (
    GstElement *element, GstPadTemplate *templ, const char *name, const GstCaps *caps)
{
  GstPlugMerge *self = GST_PLUG_MERGE (element);
  g_autofree char *pad_name = choose_pad_name (element, name);

  if (pad_name == NULL)
    return NULL;

  GstPad *pad = gst_pad_new_from_template (templ, pad_name);
  GstPlugMergeInput *input = g_new0 (GstPlugMergeInput, 1);

  input->pad = pad;
  gst_pad_set_element_private (pad, input);
  gst_pad_set_chain_function_full (pad, gst_plug_merge_chain, input, free_input);
  gst_pad_set_event_function (pad, gst_plug_merge_sink_event);
  gst_pad_set_query_function (pad, gst_plug_merge_sink_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (pad);

  g_mutex_lock (&self->lock);
  input->input = plug_merger_add_input (self->merger);
  gst_plug_merge_input_reset (input);
  GST_OBJECT_LOCK (self);
  g_ptr_array_add (self->inputs, input);
  GST_OBJECT_UNLOCK (self);
  g_mutex_unlock (&self->lock);

  gst_element_add_pad (element, pad);
  return pad;
}

static void
gst_plug_merge_release_pad (GstElement *element, GstPad *pad)
{
  GstPlugMerge *self = GST_PLUG_MERGE (element);
  GstPlugMergeInput *input = gst_pad_get_element_private (pad);

  gst_pad_set_active (pad, FALSE);
  g_mutex_lock (&self->lock);
  plug_merger_remove_input (self->merger, input->input);
  GST_OBJECT_LOCK (self);
  g_ptr_array_remove (self->inputs, input);
  GST_OBJECT_UNLOCK (self);
  /* The others may have been waiting for this one. */
  if (self->has_started)
    gst_plug_merge_push (self);
  g_mutex_unlock (&self->lock);
  gst_element_remove_pad (element, pad);
}

static void
stop (GstPlugMerge *self)
{
  g_mutex_lock (&self->lock);
  gst_plug_merge_reset_output (self);
  g_clear_pointer (&self->header, plug_header_unref);
  g_queue_clear_full (&self->events, (GDestroyNotify) gst_event_unref);
  plug_merger_free (self->merger);
  self->merger = plug_merger_new ();
  self->has_started = self->has_warned = FALSE;

  GST_OBJECT_LOCK (self);
  PLUG_FOR_POINTERS (GstPlugMergeInput, input, self->inputs) {
    input->input = plug_merger_add_input (self->merger);
    gst_plug_merge_input_reset (input);
    g_clear_pointer (&input->header, plug_header_unref);
    input->is_flushing = input->awaits_flush = FALSE;
  }
  self->is_flushing = FALSE;
  self->upstream_latency = GST_CLOCK_TIME_NONE;
  GST_OBJECT_UNLOCK (self);
  g_mutex_unlock (&self->lock);
}

static GstStateChangeReturn
gst_plug_merge_change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_merge_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    stop (GST_PLUG_MERGE (element));
  return result;
}

static void
gst_plug_merge_finalize (GObject *object)
{
  GstPlugMerge *self = GST_PLUG_MERGE (object);

  plug_merger_free (self->merger);
  g_ptr_array_unref (self->inputs);
  g_mutex_clear (&self->lock);
  g_cond_clear (&self->progress);
  G_OBJECT_CLASS (gst_plug_merge_parent_class)->finalize (object);
}

static void
gst_plug_merge_class_init (GstPlugMergeClass *klass)
{
  static GstStaticPadTemplate sink_template = GST_STATIC_PAD_TEMPLATE (
      "sink_%u", GST_PAD_SINK, GST_PAD_REQUEST, GST_STATIC_CAPS (GST_PLUG_RAW));
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = gst_plug_merge_finalize;
  element_class->request_new_pad = gst_plug_merge_request_new_pad;
  element_class->release_pad = gst_plug_merge_release_pad;
  element_class->change_state = gst_plug_merge_change_state;

  gst_plug_class_add_field (klass, offsetof (GstPlugMerge, latency),
      g_param_spec_uint64 ("latency", "Latency",
          "When live, the nanoseconds that a frame waits for the other inputs' next frames", 0,
          MAX_LATENCY, DEFAULT_LATENCY, GST_PLUG_FIELD_READY));

  gst_element_class_set_static_metadata (element_class, "Plug merger", "Filter/Editor/Animation",
      "Joins a face and a body into one performer", "The Plug contributors");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_plug_class_add_pads (klass, NULL, GST_PLUG_RAW);
}

static void
gst_plug_merge_init (GstPlugMerge *self)
{
  gst_plug_fields_init (self);
  g_mutex_init (&self->lock);
  g_cond_init (&self->progress);
  self->inputs = g_ptr_array_new ();
  self->merger = plug_merger_new ();
  self->upstream_latency = GST_CLOCK_TIME_NONE;
  self->srcpad = gst_plug_add_src_pad (self);
  gst_pad_set_event_function (self->srcpad, gst_plug_merge_src_event);
  gst_pad_set_query_function (self->srcpad, gst_plug_merge_src_query);
}

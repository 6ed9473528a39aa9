/**
 * SECTION:element-plugselect
 *
 * Keeps some nodes and properties of a stream. A dropped joint is folded into the kept joints below
 * it, so that their poses in the world stay the same.
 *
 * A glob that matches nothing is an error. That is judged against every header of the stream if
 * upstream knows them, as a file's demuxer does, and otherwise against the first.
 *
 * |[
 * gst-launch-1.0 plugtestsrc num-buffers=90 ! plugselect select='Head,*Hand,Jaw*' ! plugcsvenc ! \
 *     filesink location=hands.csv
 * ]|
 */
#include "filters/gstplugselect.h"

#include "common/gstplugstream.h"
#include "model/select.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_select_debug);
#define GST_CAT_DEFAULT gst_plug_select_debug

static GstStaticPadTemplate sink_template =
    GST_STATIC_PAD_TEMPLATE ("sink", GST_PAD_SINK, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_RAW));
static GstStaticPadTemplate src_template =
    GST_STATIC_PAD_TEMPLATE ("src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS (GST_PLUG_RAW));

#define DEFAULT_SELECT NULL
#define DEFAULT_CHOOSE NULL

enum {
  PROP_0,
  PROP_SELECT,
  PROP_CHOOSE,
};

struct _GstPlugSelect {
  GstElement parent;
  GstPad *sinkpad;
  GstPad *srcpad;

  /* Under the object lock. */
  char *globs;
  char *choices;

  /* The streaming thread's own. */
  PlugMatch *whole; /* in the union of the stream's headers, or NULL if that is unknown */
  PlugHeader *input;
  PlugSelection *selection;
};

G_DEFINE_TYPE (GstPlugSelect, gst_plug_select, GST_TYPE_ELEMENT)
GST_ELEMENT_REGISTER_DEFINE (plugselect, "plugselect", GST_RANK_NONE, GST_TYPE_PLUG_SELECT);

static void
gst_plug_select_set_property (GObject *object, guint id, const GValue *value, GParamSpec *pspec)
{
  GstPlugSelect *self = GST_PLUG_SELECT (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_SELECT) {
    g_free (self->globs);
    self->globs = g_value_dup_string (value);
  } else if (id == PROP_CHOOSE) {
    g_free (self->choices);
    self->choices = g_value_dup_string (value);
  } else {
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  }
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plug_select_get_property (GObject *object, guint id, GValue *value, GParamSpec *pspec)
{
  GstPlugSelect *self = GST_PLUG_SELECT (object);

  GST_OBJECT_LOCK (self);
  if (id == PROP_SELECT)
    g_value_set_string (value, self->globs);
  else if (id == PROP_CHOOSE)
    g_value_set_string (value, self->choices);
  else
    G_OBJECT_WARN_INVALID_PROPERTY_ID (object, id, pspec);
  GST_OBJECT_UNLOCK (self);
}

static void
gst_plug_select_reset (GstPlugSelect *self)
{
  g_clear_pointer (&self->whole, plug_match_free);
  g_clear_pointer (&self->input, plug_header_unref);
  g_clear_pointer (&self->selection, plug_selection_free);
}

static PlugMatch *
gst_plug_select_match (GstPlugSelect *self, PlugHeader *header, gboolean strict, GError **error)
{
  GST_OBJECT_LOCK (self);
  g_autofree char *globs = g_strdup (self->globs);
  g_autofree char *choices = g_strdup (self->choices);
  GST_OBJECT_UNLOCK (self);

  return plug_match_parse (header, globs, choices, strict, error);
}

/* Labels and paths can differ from header to header. Users see those of the union, so where there
 * is one it is matched, and the result is carried over to each header. */
static PlugMatch *
gst_plug_select_match_header (GstPlugSelect *self, PlugHeader *header, GError **error)
{
  gboolean is_first = self->input == NULL;
  g_autoptr (PlugHeader) all = is_first ? gst_plug_pad_query_union (self->sinkpad) : NULL;

  if (all != NULL) {
    g_clear_pointer (&self->whole, plug_match_free);
    self->whole = gst_plug_select_match (self, all, TRUE, error);
    if (self->whole == NULL)
      return NULL;
  }
  return self->whole != NULL ? plug_match_carry (self->whole, header)
                             : gst_plug_select_match (self, header, is_first, error);
}

static gboolean
gst_plug_select_set_caps (GstPlugSelect *self, GstCaps *caps)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PlugHeader) header = gst_plug_caps_parse (caps, &error);
  g_autoptr (PlugMatch) match =
      header != NULL ? gst_plug_select_match_header (self, header, &error) : NULL;

  g_clear_pointer (&self->selection, plug_selection_free);
  self->selection = match != NULL ? plug_selection_new (match, &error) : NULL;
  if (self->selection == NULL) {
    /* Refused caps would come again with every event. It is the first frame that fails. */
    gst_plug_post_error (GST_ELEMENT (self), error);
    return TRUE;
  }
  g_clear_pointer (&self->input, plug_header_unref);
  self->input = g_steal_pointer (&header);

  const PlugHeader *output = plug_selection_get_header (self->selection);
  g_autoptr (GstCaps) output_caps = gst_plug_caps_new (GST_PLUG_RAW, output);
  g_autoptr (GstCaps) current_caps = gst_pad_get_current_caps (self->srcpad);

  GST_DEBUG_OBJECT (self, "keeping %u of %u nodes", output->n_nodes, self->input->n_nodes);
  /* A change in what is dropped is no change downstream. */
  return (current_caps != NULL && gst_caps_is_equal (current_caps, output_caps)) ||
      gst_pad_set_caps (self->srcpad, output_caps);
}

static gboolean
gst_plug_select_sink_event (GstPad *pad, GstObject *parent, GstEvent *event)
{
  GstPlugSelect *self = GST_PLUG_SELECT (parent);
  GstCaps *caps;

  if (GST_EVENT_TYPE (event) != GST_EVENT_CAPS)
    return gst_pad_event_default (pad, parent, event);

  gst_event_parse_caps (event, &caps);
  gboolean accepted = gst_plug_select_set_caps (self, caps);

  gst_event_unref (event);
  return accepted;
}

static GstFlowReturn
gst_plug_select_chain (GstPad *pad, GstObject *parent, GstBuffer *buffer)
{
  GstPlugSelect *self = GST_PLUG_SELECT (parent);
  g_autoptr (GstBuffer) input = buffer;
  GstMapInfo in;
  GstMapInfo out;

  if (self->selection == NULL)
    return GST_FLOW_NOT_NEGOTIATED;
  if (!gst_plug_frame_map (GST_ELEMENT (self), self->input, input, &in))
    return GST_FLOW_ERROR;

  gsize size = plug_selection_get_header (self->selection)->n_values * sizeof (float);
  GstBuffer *output = gst_buffer_new_allocate (NULL, size, NULL);

  gst_buffer_map (output, &out, GST_MAP_WRITE);
  plug_selection_apply (self->selection, (const float *) in.data, (float *) out.data);
  gst_buffer_unmap (output, &out);
  gst_buffer_unmap (input, &in);
  gst_buffer_copy_into (output, input, GST_BUFFER_COPY_METADATA, 0, -1);
  return gst_pad_push (self->srcpad, output);
}

static gboolean
gst_plug_select_answer_union (GstPlugSelect *self, GstQuery *query)
{
  g_autoptr (PlugHeader) all = gst_plug_pad_query_union (self->sinkpad);
  g_autoptr (PlugMatch) match = all != NULL ? gst_plug_select_match (self, all, FALSE, NULL) : NULL;
  g_autoptr (PlugSelection) selection = match != NULL ? plug_selection_new (match, NULL) : NULL;

  if (selection != NULL)
    gst_plug_query_set_union (query, plug_selection_get_header (selection));
  return selection != NULL;
}

/* The header differs between the two sides, but the rate does not. */
static gboolean
gst_plug_select_answer_caps (GstPad *pad, GstPad *other, GstQuery *query)
{
  g_autoptr (GstCaps) possible = gst_pad_get_pad_template_caps (pad);
  g_autoptr (GstCaps) caps = gst_caps_make_writable (gst_pad_peer_query_caps (other, possible));
  GstCaps *filter;

  for (guint i = 0; i < gst_caps_get_size (caps); i++)
    gst_structure_remove_field (gst_caps_get_structure (caps, i), "codec_data");
  gst_query_parse_caps (query, &filter);

  g_autoptr (GstCaps) result =
      gst_caps_intersect_full (filter != NULL ? filter : possible, caps, GST_CAPS_INTERSECT_FIRST);

  gst_query_set_caps_result (query, result);
  return TRUE;
}

static gboolean
gst_plug_select_query (GstPad *pad, GstObject *parent, GstQuery *query)
{
  GstPlugSelect *self = GST_PLUG_SELECT (parent);

  if (GST_QUERY_TYPE (query) == GST_QUERY_CAPS)
    return gst_plug_select_answer_caps (
        pad, pad == self->srcpad ? self->sinkpad : self->srcpad, query);
  if (pad == self->srcpad && gst_plug_query_is_union (query))
    return gst_plug_select_answer_union (self, query);
  return gst_pad_query_default (pad, parent, query);
}

static GstStateChangeReturn
gst_plug_select_change_state (GstElement *element, GstStateChange transition)
{
  GstStateChangeReturn result =
      GST_ELEMENT_CLASS (gst_plug_select_parent_class)->change_state (element, transition);

  if (transition == GST_STATE_CHANGE_PAUSED_TO_READY)
    gst_plug_select_reset (GST_PLUG_SELECT (element));
  return result;
}

static void
gst_plug_select_finalize (GObject *object)
{
  GstPlugSelect *self = GST_PLUG_SELECT (object);

  g_free (self->globs);
  g_free (self->choices);
  G_OBJECT_CLASS (gst_plug_select_parent_class)->finalize (object);
}

static void
gst_plug_select_class_init (GstPlugSelectClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GParamFlags flags = G_PARAM_READWRITE | G_PARAM_STATIC_STRINGS | GST_PARAM_MUTABLE_READY;

  GST_DEBUG_CATEGORY_INIT (gst_plug_select_debug, "plugselect", 0, "Animation selector");

  object_class->set_property = gst_plug_select_set_property;
  object_class->get_property = gst_plug_select_get_property;
  object_class->finalize = gst_plug_select_finalize;
  g_object_class_install_property (object_class, PROP_SELECT,
      g_param_spec_string ("select", "Select",
          "Globs for the nodes and values to keep, separated by commas, in any letter case. One "
          "with a / matches paths, and one with a dot NODE.PROPERTY. Unset keeps everything",
          DEFAULT_SELECT, flags));
  g_object_class_install_property (object_class, PROP_CHOOSE,
      g_param_spec_string ("choose", "Choose",
          "The set to keep from each group of alternatives, as in eyebrows=fine,mouth=coarse",
          DEFAULT_CHOOSE, flags));

  gst_element_class_set_static_metadata (element_class, "Animation selector", "Filter/Animation",
      "Keeps some nodes and properties, each where it was in the world", "The Plug contributors");
  gst_element_class_add_static_pad_template (element_class, &sink_template);
  gst_element_class_add_static_pad_template (element_class, &src_template);
  element_class->change_state = gst_plug_select_change_state;
}

static void
gst_plug_select_init (GstPlugSelect *self)
{
  self->sinkpad = gst_pad_new_from_static_template (&sink_template, "sink");
  gst_pad_set_chain_function (self->sinkpad, gst_plug_select_chain);
  gst_pad_set_event_function (self->sinkpad, gst_plug_select_sink_event);
  gst_pad_set_query_function (self->sinkpad, gst_plug_select_query);
  GST_PAD_SET_ACCEPT_TEMPLATE (self->sinkpad);
  gst_element_add_pad (GST_ELEMENT (self), self->sinkpad);

  self->srcpad = gst_pad_new_from_static_template (&src_template, "src");
  gst_pad_set_query_function (self->srcpad, gst_plug_select_query);
  gst_element_add_pad (GST_ELEMENT (self), self->srcpad);
}

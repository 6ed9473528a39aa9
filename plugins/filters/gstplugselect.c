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
#include "gstplugfields.h"
#include "gstplugfilter.h"
#include "model/select.h"

GST_DEBUG_CATEGORY_STATIC (gst_plug_select_debug);
#define GST_CAT_DEFAULT gst_plug_select_debug

#define GST_TYPE_PLUG_SELECT (gst_plug_select_get_type ())
G_DECLARE_FINAL_TYPE (GstPlugSelect, gst_plug_select, GST, PLUG_SELECT, GstPlugFilter)

struct _GstPlugSelect {
  GstPlugFilter parent;

  /* Under the object lock. */
  char *globs;
  char *choices;

  /* The streaming thread's own. */
  PlugMatch *whole; /* in the union of the stream's headers, or NULL if that is unknown */
  PlugSelection *selection;
};

G_DEFINE_TYPE (GstPlugSelect, gst_plug_select, GST_TYPE_PLUG_FILTER)
GST_ELEMENT_REGISTER_DECLARE (plugselect);
GST_ELEMENT_REGISTER_DEFINE (plugselect, "plugselect", GST_RANK_NONE, GST_TYPE_PLUG_SELECT);

static void
gst_plug_select_stop (GstPlugFilter *filter)
{
  GstPlugSelect *self = GST_PLUG_SELECT (filter);

  g_clear_pointer (&self->whole, plug_match_free);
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
  gboolean is_first = self->parent.output_header == NULL;
  g_autoptr (PlugHeader) all = is_first ? gst_plug_pad_query_union (self->parent.sinkpad) : NULL;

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
gst_plug_select_set_setup (GstPlugFilter *filter, GError **error)
{
  GstPlugSelect *self = GST_PLUG_SELECT (filter);
  g_autoptr (PlugMatch) match = gst_plug_select_match_header (self, filter->header, error);

  g_clear_pointer (&self->selection, plug_selection_free);
  self->selection = match != NULL ? plug_selection_new (match, error) : NULL;
  if (self->selection == NULL)
    return FALSE;

  PlugHeader *output = plug_selection_get_header (self->selection);

  GST_DEBUG_OBJECT (self, "keeping %u of %u nodes", output->n_nodes, filter->header->n_nodes);
  return gst_plug_filter_push_header (filter, PLUG_ENCODING_RAW, output);
}

static void
gst_plug_select_transform_frame (GstPlugFilter *filter, const float *in, float *out)
{
  plug_selection_apply (GST_PLUG_SELECT (filter)->selection, in, out);
}

static PlugHeader *
gst_plug_select_convert_header (GstPlugFilter *filter, PlugHeader *header, GError **error)
{
  g_autoptr (PlugMatch) match =
      gst_plug_select_match (GST_PLUG_SELECT (filter), header, FALSE, error);
  g_autoptr (PlugSelection) selection = match != NULL ? plug_selection_new (match, error) : NULL;

  return selection != NULL ? plug_header_ref (plug_selection_get_header (selection)) : NULL;
}

static void
gst_plug_select_class_init (GstPlugSelectClass *klass)
{
  GstElementClass *element_class = GST_ELEMENT_CLASS (klass);
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  GST_DEBUG_CATEGORY_INIT (gst_plug_select_debug, "plugselect", 0, "Animation selector");

  gst_plug_class_add_field (klass, offsetof (GstPlugSelect, globs),
      g_param_spec_string ("select", "Select",
          "Globs for the nodes and values to keep, separated by commas, in any letter case. One "
          "with a / matches paths, and one with a dot NODE.PROPERTY. Unset keeps everything",
          NULL, GST_PLUG_FIELD_READY));
  gst_plug_class_add_field (klass, offsetof (GstPlugSelect, choices),
      g_param_spec_string ("choose", "Choose",
          "The set to keep from each group of alternatives, as in eyebrows=fine,mouth=coarse", NULL,
          GST_PLUG_FIELD_READY));

  gst_element_class_set_static_metadata (element_class, "Animation selector", "Filter/Animation",
      "Keeps some nodes and properties, each where it was in the world", "The Plug contributors");
  gst_plug_class_add_pads (klass, GST_PLUG_RAW, GST_PLUG_RAW);

  filter_class->convert_header = gst_plug_select_convert_header;
  filter_class->set_setup = gst_plug_select_set_setup;
  filter_class->transform_frame = gst_plug_select_transform_frame;
  filter_class->stop = gst_plug_select_stop;
}

static void
gst_plug_select_init (GstPlugSelect *self)
{
  gst_plug_fields_init (self);
}

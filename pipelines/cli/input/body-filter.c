#include "input/body-filter.h"

#include "gstplugfilter.h"
#include "model/remap.h"
#include "retarget/face-driver.h"
#include "retarget/face-reader.h"
#include "retarget/layout.h"

G_DECLARE_FINAL_TYPE (CliBodyFilter, cli_body_filter, CLI, BODY_FILTER, GstPlugFilter)

struct _CliBodyFilter {
  GstPlugFilter parent;
  const char *name; /* interned */
  const char *body_name;
  guint n_dropped; /* in the union of the stream's headers; 0 if it has no face */
  PlugRemap *remap;
};

G_DEFINE_FINAL_TYPE (CliBodyFilter, cli_body_filter, GST_TYPE_PLUG_FILTER)

static PlugHeader *
copy_without_face (const PlugHeader *header)
{
  static const char *const keys[] = { PLUG_FACE_TARGETS, PLUG_FACE_ARKIT_EXPRESSIONS,
    PLUG_LOOK_AT_METADATA, PLUG_HEAD_SETTLED_METADATA };
  PlugHeader *copy = plug_header_copy_empty (header);

  for (guint i = 0; i < header->n_nodes; i++)
    plug_header_add_node_like (copy, &header->nodes[i], header->nodes[i].parent);
  for (guint i = 0; i < header->n_properties; i++) {
    if (header->properties[i].kind != PLUG_KIND_SCALAR)
      plug_header_add_property_like (copy, &header->properties[i], header->properties[i].node);
  }
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    plug_header_set_metadata (copy, keys[i], NULL);
  return copy;
}

static PlugHeader *
convert_header (GstPlugFilter *filter, PlugHeader *header, GError **error)
{
  CliBodyFilter *self = CLI_BODY_FILTER (filter);
  g_autoptr (PlugHeader) copy =
      self->n_dropped > 0 ? copy_without_face (header) : plug_header_copy (header);

  copy->name = plug_header_keep_string (copy, self->name);
  return plug_header_seal (copy, error) ? g_steal_pointer (&copy) : NULL;
}

static void
stop (GstPlugFilter *filter)
{
  g_clear_pointer (&CLI_BODY_FILTER (filter)->remap, plug_remap_free);
}

static gboolean
set_setup (GstPlugFilter *filter, GError **error)
{
  CliBodyFilter *self = CLI_BODY_FILTER (filter);
  g_autoptr (PlugHeader) output = convert_header (filter, filter->header, error);

  if (output == NULL)
    return FALSE;
  if (self->remap == NULL && self->n_dropped > 0)
    GST_ELEMENT_WARNING (self, STREAM, FORMAT,
        ("the weights of the face in %s (%u) are left out, since another stream is the face; "
         "--stream overrules this",
            self->body_name, self->n_dropped),
        (NULL));
  stop (filter);
  self->remap = plug_remap_new (filter->header, output);
  return gst_plug_filter_push_header (filter, PLUG_ENCODING_RAW, output);
}

static void
transform_frame (GstPlugFilter *filter, const float *in, float *out)
{
  plug_remap_apply (CLI_BODY_FILTER (filter)->remap, in, out);
}

static void
cli_body_filter_class_init (CliBodyFilterClass *klass)
{
  GstPlugFilterClass *filter_class = GST_PLUG_FILTER_CLASS (klass);

  gst_plug_class_add_pads (klass, GST_PLUG_RAW, GST_PLUG_RAW);
  filter_class->convert_header = convert_header;
  filter_class->set_setup = set_setup;
  filter_class->transform_frame = transform_frame;
  filter_class->stop = stop;
}

static void
cli_body_filter_init (CliBodyFilter *self)
{
}

GstElement *
cli_body_filter_new (const CliStream *body, const char *name)
{
  CliBodyFilter *self = g_object_new (cli_body_filter_get_type (), NULL);
  g_autoptr (PlugHeader) header = cli_stream_dup_selected_header (body);

  self->name = g_intern_string (name);
  self->body_name = g_intern_string (body->name);
  if (cli_header_has_face (header))
    self->n_dropped = plug_header_count_kind (header, PLUG_KIND_SCALAR);
  return GST_ELEMENT (self);
}

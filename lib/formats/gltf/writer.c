/* A stream becomes these glTF nodes, in order: its own, one for each mesh of bars, a parent of all
 * those with the stream's name, and one for the mesh of bones, which must be a root. */
#include "codec/keys/motion.h"
#include "formats/gltf/flatten.h"
#include "formats/gltf/stand-in.h"

#include <string.h>

/* A viewer gives each target a copy of the whole mesh, so several small meshes take less memory. */
#define MAX_BARS 256

typedef struct {
  PlugGltfDocument document;
  const PlugGltfOptions *options;
  GHashTable *inputs; /* accessors by their times, which many curves share */
} Writer;

static guint
add_input (Writer *writer, const PlugCurve *curve)
{
  float *times = g_new (float, curve->n_keys);
  g_autoptr (GBytes) bytes = g_bytes_new_take (times, curve->n_keys * sizeof (float));
  gpointer known;

  for (guint i = 0; i < curve->n_keys; i++)
    times[i] = (float) curve->positions[i];
  if (g_hash_table_lookup_extended (writer->inputs, bytes, NULL, &known))
    return GPOINTER_TO_UINT (known);

  guint index = plug_gltf_add_accessor (
      &writer->document, &(PlugGltfArray){ times, PLUG_GLTF_FLOAT, 1, curve->n_keys, 0, TRUE });

  g_hash_table_insert (writer->inputs, g_steal_pointer (&bytes), GUINT_TO_POINTER (index));
  return index;
}

static guint
add_output (Writer *writer, const PlugCurve *curve)
{
  g_autoptr (GArray) values = g_array_new (FALSE, FALSE, sizeof (float));
  guint width = plug_kind_is_motion (curve->kind) ? curve->width : 1;

  for (guint key = 0; key < curve->n_keys; key++) {
    if (curve->has_slopes[key])
      g_array_append_vals (values, plug_curve_slopes (curve, key, PLUG_SLOPE_IN), curve->width);
    g_array_append_vals (values, plug_curve_values (curve, key), curve->width);
    if (curve->has_slopes[key])
      g_array_append_vals (values, plug_curve_slopes (curve, key, PLUG_SLOPE_OUT), curve->width);
  }
  return plug_gltf_add_accessor (&writer->document,
      &(PlugGltfArray){ values->data, PLUG_GLTF_FLOAT, width, values->len / width, 0, FALSE });
}

static void
add_channel (Writer *writer, const PlugCurve *curve, guint node)
{
  const char *smooth = curve->has_slopes[0] ? "CUBICSPLINE" : "LINEAR";
  guint sampler;
  GString *out = plug_gltf_open (&writer->document, PLUG_GLTF_SAMPLERS, &sampler);

  plug_json_add_int_member (out, "input", add_input (writer, curve));
  plug_json_add_int_member (out, "output", add_output (writer, curve));
  plug_json_add_string_member (
      out, "interpolation", curve->kind == PLUG_KIND_DISCRETE ? "STEP" : smooth);
  g_string_append_c (out, '}');

  g_string_append_printf (plug_gltf_open (&writer->document, PLUG_GLTF_CHANNELS, NULL),
      "\"sampler\":%u,\"target\":{\"node\":%u,\"path\":\"%s\"}}", sampler, node,
      plug_kind_is_motion (curve->kind) ? plug_kind_name (curve->kind) : "weights");
}

static gboolean
stays_at_rest (const PlugCurve *curve, const float *rest)
{
  for (guint key = 0; key < curve->n_keys; key++) {
    if (curve->has_slopes[key] ||
        memcmp (plug_curve_values (curve, key), rest, curve->width * sizeof (float)) != 0)
      return FALSE;
  }
  return TRUE;
}

static void
add_motion (Writer *writer, const PlugKeyJob *job, guint first_node)
{
  g_autoptr (GPtrArray) curves = plug_keys_fit_motion (job);
  gboolean has_channel = FALSE;

  /* One channel is kept even if nothing moves, to say how long the stream is. */
  for (guint i = 0; i < curves->len; i++) {
    const PlugProperty *property = &job->header->properties[i];

    if (curves->pdata[i] == NULL ||
        (has_channel && stays_at_rest (curves->pdata[i], job->header->defaults + property->offset)))
      continue;
    add_channel (writer, curves->pdata[i], first_node + (guint) property->node);
    has_channel = TRUE;
  }
}

static void
add_children (GString *out, const GString *children)
{
  if (children != NULL && children->len > 0)
    g_string_append_printf (out, ",\"children\":[%s]", children->str);
}

/* Adds the indices of the roots to @roots. */
static void
add_nodes (Writer *writer, const PlugHeader *header, GString *roots)
{
  guint first = writer->document.lengths[PLUG_GLTF_NODES];
  g_autofree GString **children = g_new0 (GString *, header->n_nodes + 1);

  for (guint i = 0; i < header->n_nodes; i++) {
    int parent = header->nodes[i].parent;

    if (parent != PLUG_NONE && children[parent] == NULL)
      children[parent] = g_string_new (NULL);
    plug_json_add_int (parent != PLUG_NONE ? children[parent] : roots, first + i);
  }
  for (guint i = 0; i < header->n_nodes; i++) {
    GString *out = plug_gltf_open (&writer->document, PLUG_GLTF_NODES, NULL);
    g_autoptr (GString) own_children = children[i];

    plug_json_add_string_member (out, "name", header->nodes[i].label);
    plug_json_add_transform (out, &header->nodes[i].rest);
    add_children (out, own_children);
    g_string_append_c (out, '}');
  }
}

static GString *
open_named_node (Writer *writer, const PlugHeader *header, const char *suffix, guint *index)
{
  g_autofree char *name =
      g_strconcat (*header->name != '\0' ? header->name : "stream", suffix, NULL);
  GString *out = plug_gltf_open (&writer->document, PLUG_GLTF_NODES, index);

  plug_json_add_string_member (out, "name", name);
  return out;
}

/* Rows of bars are stacked in the order of their meshes, clear of a figure at the origin. */
static guint
add_row_of_bars (Writer *writer, const PlugKeyJob *job, const int *properties, guint n_bars)
{
  gboolean discrete = job->header->properties[properties[0]].kind == PLUG_KIND_DISCRETE;
  guint mesh = plug_gltf_add_bars (&writer->document, job->header, properties, n_bars);
  const float place[3] = { 1, (float) mesh * PLUG_GLTF_BAR_HEIGHT * 1.25f, 0 };
  guint node;
  GString *out = open_named_node (writer, job->header, discrete ? " states" : " shapes", &node);

  plug_json_add_int_member (out, "mesh", mesh);
  plug_json_add_key (out, "translation");
  plug_json_add_floats (out, place, 3);
  g_string_append_c (out, '}');

  if (job->clip->n_frames > 0) {
    g_autoptr (PlugCurve) curve = plug_keys_fit_values (job, properties, n_bars);

    add_channel (writer, curve, node);
  }
  return node;
}

static void
add_values (Writer *writer, const PlugKeyJob *job, PlugKind kind, GString *roots)
{
  int properties[MAX_BARS];
  guint n_bars = 0;

  for (guint i = 0; i < job->header->n_properties; i++) {
    if (job->header->properties[i].kind == kind)
      properties[n_bars++] = (int) i;
    if (n_bars == MAX_BARS || (n_bars > 0 && i + 1 == job->header->n_properties)) {
      plug_json_add_int (roots, add_row_of_bars (writer, job, properties, n_bars));
      n_bars = 0;
    }
  }
}

static void
add_stream_node (Writer *writer, const PlugHeader *header, const GString *children)
{
  PlugBound bound = plug_bound_add (header->bound, writer->options->bound);
  guint node;
  GString *out = open_named_node (writer, header, "", &node);

  add_children (out, children);
  plug_json_open_member (out, "extras", '{');
  plug_json_add_double_member (out, "tolerance", bound.tolerance);
  plug_json_add_double_member (out, "distance", bound.distance);
  g_string_append (out, "}}");
  plug_json_add_int (writer->document.lists[PLUG_GLTF_ROOTS], node);
}

static void
add_bones (Writer *writer, PlugHeader *header, guint first_node)
{
  guint mesh;
  guint skin;
  guint node;

  if (header->n_nodes > PLUG_GLTF_MAX_JOINTS) {
    writer->options->warn (writer->options->user_data,
        "a skin can have 65,535 joints and the stream has more nodes, so it gets no skin");
    return;
  }
  plug_gltf_add_skeleton (&writer->document, header, first_node, &mesh, &skin);
  g_string_append_printf (
      open_named_node (writer, header, " bones", &node), ",\"mesh\":%u,\"skin\":%u}", mesh, skin);
  plug_json_add_int (writer->document.lists[PLUG_GLTF_ROOTS], node);
}

static void
add_stream (Writer *writer, const PlugGltfFlat *flat)
{
  PlugKeyJob job = { flat->header, flat->samples.clip, flat->samples.seconds,
    writer->options->bound,
    writer->options->allow_cubic ? PLUG_SLOPES_BY_CURVE : PLUG_SLOPES_NEVER };
  guint first_node = writer->document.lengths[PLUG_GLTF_NODES];
  g_autoptr (GString) roots = g_string_new (NULL);

  add_nodes (writer, flat->header, roots);
  if (flat->samples.clip->n_frames > 0)
    add_motion (writer, &job, first_node);
  add_values (writer, &job, PLUG_KIND_SCALAR, roots);
  add_values (writer, &job, PLUG_KIND_DISCRETE, roots);
  add_stream_node (writer, flat->header, roots);
  if (flat->header->n_nodes > 0)
    add_bones (writer, flat->header, first_node);
}

GBytes *
plug_gltf_write (const GPtrArray *streams, const PlugGltfOptions *options, GError **error)
{
  g_autoptr (GHashTable) inputs =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  Writer writer = { .options = options, .inputs = inputs };
  gboolean flattened = TRUE;

  plug_gltf_document_init (&writer.document);
  for (guint i = 0; i < streams->len && flattened; i++) {
    g_auto (PlugGltfFlat) flat = { 0 };

    flattened = plug_gltf_flatten (streams->pdata[i], options, &flat, error);
    if (flattened && flat.header != NULL)
      add_stream (&writer, &flat);
  }

  GBytes *bytes = flattened ? plug_gltf_document_finish (&writer.document, error) : NULL;

  plug_gltf_document_clear (&writer.document);
  return bytes;
}

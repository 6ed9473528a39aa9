/* A stream becomes these glTF nodes, in order: its own, one for each mesh of bars, a parent of all
 * those with the stream's name, and one for the mesh of bones, which must be a root. */
#include "base/unique-name.h"
#include "formats/gltf/write/channels.h"
#include "formats/gltf/write/stand-in.h"

/* A viewer gives each target a copy of the whole mesh, so several small meshes take less memory. */
#define MAX_BARS 256

typedef struct {
  PlugGltfDocument document;
  const PlugGltfOptions *options;
  const char *name; /* of the stream in hand, told apart from earlier ones */
} Writer;

static GString *
open_named_node (Writer *writer, const char *suffix, guint *index)
{
  g_autofree char *name = g_strconcat (writer->name, suffix, NULL);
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
  GString *out = open_named_node (writer, discrete ? " states" : " shapes", &node);

  plug_json_add_int_member (out, "mesh", mesh);
  plug_json_add_key (out, "translation");
  plug_json_add_floats (out, place, 3);
  g_string_append_c (out, '}');

  if (job->clip->n_frames > 0) {
    g_autoptr (PlugCurve) curve = plug_keys_fit_values (job, properties, n_bars);

    plug_gltf_add_channel (&writer->document, curve, node);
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
  guint node;
  GString *out = open_named_node (writer, "", &node);

  plug_gltf_add_children (out, children);
  plug_gltf_add_bound (out, plug_bound_add (header->bound, writer->options->bound));
  g_string_append_c (out, '}');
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
      open_named_node (writer, " bones", &node), ",\"mesh\":%u,\"skin\":%u}", mesh, skin);
  plug_json_add_int (writer->document.lists[PLUG_GLTF_ROOTS], node);
}

static void
add_stream (Writer *writer, const PlugGltfFlat *flat)
{
  PlugKeyJob job = plug_gltf_key_job (flat, writer->options);
  guint first_node = writer->document.lengths[PLUG_GLTF_NODES];
  g_autoptr (GString) roots = g_string_new (NULL);

  plug_gltf_add_hierarchy (&writer->document, flat->header, roots);
  plug_gltf_add_motion (&writer->document, &job, first_node);
  add_values (writer, &job, PLUG_KIND_SCALAR, roots);
  add_values (writer, &job, PLUG_KIND_DISCRETE, roots);
  add_stream_node (writer, flat->header, roots);
  if (flat->header->n_nodes > 0)
    add_bones (writer, flat->header, first_node);
}

GBytes *
plug_gltf_write (const GPtrArray *streams, const PlugGltfOptions *options, GError **error)
{
  Writer writer = { .options = options };
  g_autoptr (GHashTable) names = plug_name_set_new ();
  gboolean flattened = TRUE;

  plug_gltf_document_init (&writer.document, "take");
  for (guint i = 0; i < streams->len && flattened; i++) {
    g_auto (PlugGltfFlat) flat = { 0 };

    flattened = plug_gltf_flatten (streams->pdata[i], options, &flat, error);
    if (!flattened || flat.header == NULL)
      continue;
    writer.name =
        plug_unique_name (names, *flat.header->name != '\0' ? flat.header->name : "stream");
    add_stream (&writer, &flat);
  }

  GBytes *bytes = flattened ? plug_gltf_document_finish (&writer.document, error) : NULL;

  plug_gltf_document_clear (&writer.document);
  return bytes;
}

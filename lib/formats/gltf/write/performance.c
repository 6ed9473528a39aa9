/* A stream as the first animation of the character that it has been retargeted to. */
#include "formats/gltf/write/morph-weights.h"
#include "formats/gltf/write/splice.h"
#include "formats/gltf/write/still-branches.h"
#include "formats/text.h"

static const float *
get_part (const PlugTransform *transform, PlugKind kind)
{
  if (kind == PLUG_KIND_TRANSLATION)
    return transform->translation;
  return kind == PLUG_KIND_ROTATION ? transform->rotation : transform->scale;
}

static gboolean
is_near (const PlugTransform *a, const PlugTransform *b)
{
  PlugVec translation = plug_vec_load (a->translation);

  return plug_vec_distance (translation, plug_vec_load (b->translation)) <=
      1e-4 * (1 + plug_vec_length (translation)) &&
      fabs (plug_quat_dot (plug_quat_normalize (plug_quat_load (a->rotation)),
          plug_quat_normalize (plug_quat_load (b->rotation)))) > 1 - 1e-6;
}

/* The node of the character's skeleton for each of @header's. */
static int *
match_nodes (const PlugCharacter *character, const PlugHeader *header, GError **error)
{
  const PlugHeader *skeleton = character->skeleton;
  g_autoptr (GHashTable) by_label = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree int *matches = g_new (int, header->n_nodes + 1);

  for (guint i = 0; i < skeleton->n_nodes; i++)
    g_hash_table_insert (by_label, (gpointer) skeleton->nodes[i].label, GUINT_TO_POINTER (i + 1));
  for (guint i = 0; i < header->n_nodes; i++) {
    guint index = header->order[i];
    const PlugNode *node = &header->nodes[index];
    int match = GPOINTER_TO_INT (g_hash_table_lookup (by_label, node->label)) - 1;
    int parent = node->parent != PLUG_NONE ? matches[node->parent] : PLUG_NONE;

    /* Two rigs often share their names, and still need retargeting. */
    if (match == PLUG_NONE || skeleton->nodes[match].parent != parent ||
        node->moving_parent != PLUG_NONE || !is_near (&node->rest, &skeleton->nodes[match].rest))
      return plug_fail_null (error, PLUG_ERROR_UNSUPPORTED,
          "the stream is not on the skeleton of %s, which %s the node %s; put plugretarget ahead, "
          "with the same character and bone-map",
          character->name, match == PLUG_NONE ? "lacks" : "has another place for",
          plug_excerpt (node->label, -1).text);
    matches[index] = match;
  }
  return g_steal_pointer (&matches);
}

gboolean
plug_gltf_check_performer (const PlugCharacterFile *file, const PlugHeader *header, GError **error)
{
  g_autofree int *matches = match_nodes (file->character, header, error);

  return matches != NULL;
}

typedef struct {
  PlugGltfDocument *document;
  const PlugCharacterFile *file;
  const PlugKeyJob *job;
  gboolean *is_animated; /* by node of the file */
} Writer;

/* A channel that repeats the file's own value is left out, but for one that gives the length. */
static void
add_curve (Writer *writer, const PlugCurve *curve, guint joint)
{
  guint node = writer->file->file_nodes[joint];
  const PlugTransform *rest = &g_array_index (writer->file->nodes, PlugGltfNode, node).rest;

  if (writer->document->lengths[PLUG_GLTF_CHANNELS] > 0 &&
      plug_gltf_stays_at (curve, get_part (rest, curve->kind)))
    return;
  plug_gltf_add_channel (writer->document, curve, node);
  writer->is_animated[node] = TRUE;
}

/* Holds a part of a joint at the skeleton's rest, which need not be the file's. */
static void
add_constant (Writer *writer, guint joint, PlugKind kind)
{
  const PlugKeyJob *job = writer->job;
  const float *values = get_part (&writer->file->character->skeleton->nodes[joint].rest, kind);
  g_autoptr (PlugCurve) curve = plug_curve_new (kind, plug_kind_width (kind));

  plug_curve_add_key (curve, job->positions[0], values);
  if (job->clip->n_frames > 1)
    plug_curve_add_key (curve, job->positions[job->clip->n_frames - 1], values);
  add_curve (writer, curve, joint);
}

static GPtrArray *
fit_motion (PlugKeyJob job)
{
  g_autoptr (PlugHeader) folded = plug_header_fold_still_branches (job.header);

  job.header = folded;
  return plug_keys_fit_motion (&job);
}

static void
add_motion (Writer *writer, const int *matches)
{
  const PlugHeader *header = writer->job->header;
  guint n_joints = writer->file->character->skeleton->n_nodes;
  g_autoptr (GPtrArray) curves = fit_motion (*writer->job);
  g_autofree guint8 *kinds = g_new0 (guint8, n_joints); /* a bit for each that has a curve */

  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];

    if (curves->pdata[i] == NULL)
      continue;
    add_curve (writer, curves->pdata[i], (guint) matches[property->node]);
    kinds[matches[property->node]] |= 1 << property->kind;
  }
  for (guint joint = 0; joint < n_joints; joint++) {
    for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++) {
      if ((kinds[joint] & 1 << kind) == 0)
        add_constant (writer, joint, kind);
    }
  }
}

static gboolean
add_animation (PlugGltfDocument *document, const PlugCharacterFile *file, PlugGltfFlat *flat,
    const PlugGltfOptions *options, gboolean *is_animated, GError **error)
{
  g_autofree int *matches = match_nodes (file->character, flat->header, error);
  PlugKeyJob job = plug_gltf_key_job (flat, options);

  if (matches == NULL ||
      !plug_gltf_add_morph_weights (document, file, flat, options, is_animated, error))
    return FALSE;
  add_motion (&(Writer){ document, file, &job, is_animated }, matches);
  return TRUE;
}

GBytes *
plug_gltf_write_on_character (const PlugGltfStream *stream, PlugCharacterFile *file,
    const PlugGltfOptions *options, GError **error)
{
  g_auto (PlugGltfFlat) flat = { 0 };

  if (!plug_gltf_flatten (stream, options, &flat, error))
    return NULL;

  gboolean has_frames = flat.header != NULL && flat.samples.clip->n_frames > 0;
  g_autofree gboolean *is_animated = g_new0 (gboolean, file->nodes->len);
  g_auto (PlugGltfDocument) document;

  plug_gltf_document_init (
      &document, has_frames && *flat.header->name != '\0' ? flat.header->name : "take");

  g_autoptr (PlugGltfSplice) splice = plug_gltf_splice_new (file->asset, &document, options, error);

  if (splice == NULL) {
    g_prefix_error (error, "%s: ", file->character->name);
    return NULL;
  }
  if (!has_frames)
    options->warn (
        options->user_data, "the take has no frames, so the character gets no animation");
  else if (!add_animation (&document, file, &flat, options, is_animated, error))
    return NULL;
  return plug_gltf_splice_finish (splice, file->nodes, is_animated,
      has_frames ? plug_bound_add (flat.header->bound, options->bound) : options->bound, error);
}

#include "formats/gltf/write/morph-weights.h"

#include "base/containers.h"
#include "base/limits.h"
#include "retarget/face-driver.h"

/* Targets and binds, counted for each node that has them. A few bytes can repeat a whole mesh. */
#define MAX_WEIGHTS 100000

/* A share of one scalar in the weight of one target. */
typedef struct {
  PlugVrmBind bind;
  guint offset; /* of the scalar in a frame */
} Term;

typedef struct {
  const PlugVrmExpression *expression;
  guint offset;
} Playing;

typedef struct {
  const PlugCharacterFile *file;
  PlugGltfFlat *flat;
  const PlugGltfOptions *options;
  GHashTable *shapes; /* the property for each name of a target */
  GArray *playing;
  GPtrArray *terms; /* by mesh: a GArray of Term */
} Mixer;

static void
sort_values (Mixer *mixer)
{
  const PlugHeader *header = mixer->flat->header;
  g_autoptr (GHashTable) shapes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) expressions = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GPtrArray) unknown = g_ptr_array_new ();
  g_autoptr (GPtrArray) material = g_ptr_array_new ();
  /* A name such as "blink" is often both. */
  gboolean means_expressions = g_strcmp0 (plug_header_get_metadata (header, PLUG_FACE_TARGETS),
                                   PLUG_FACE_TARGETS_EXPRESSIONS) == 0;

  PLUG_FOR_POINTERS (char, name, mixer->file->character->face->shapes)
    g_hash_table_add (shapes, name);
  PLUG_FOR_ELEMENTS (PlugVrmExpression, expression, mixer->file->face.expressions)
    g_hash_table_insert (expressions, (gpointer) expression->name, expression);

  for (guint i = 0; i < header->n_properties; i++) {
    PlugProperty *property = &header->properties[i];
    gpointer name = (gpointer) property->label;
    gboolean is_weight = property->kind == PLUG_KIND_SCALAR && property->node == PLUG_NONE;
    Playing playing = { is_weight ? g_hash_table_lookup (expressions, name) : NULL,
      property->offset };

    if (is_weight && g_hash_table_contains (shapes, name) &&
        !(means_expressions && playing.expression != NULL)) {
      g_hash_table_insert (mixer->shapes, name, property);
    } else if (playing.expression != NULL) {
      g_array_append_val (mixer->playing, playing);
      if (playing.expression->moves_materials)
        g_ptr_array_add (material, name);
    } else if (!plug_kind_is_motion (property->kind)) {
      g_ptr_array_add (unknown, name);
    }
  }
  plug_gltf_warn_of_names (mixer->options, material,
      "a .glb cannot animate materials or textures, so what these expressions do to them is left "
      "out (a .vrma plays it)");
  plug_gltf_warn_of_names (mixer->options, unknown,
      "these values are left out, since the character has no morph target or expression of their "
      "names");
}

/* Turns the value of each expression into the weight with which it shows, by the rules of VRM. */
static void
resolve_expressions (const GArray *expressions, float *frame)
{
  double overridden[PLUG_VRM_N_GROUPS + 1] = { 0 };

  PLUG_FOR_ELEMENTS (const Playing, playing, expressions) {
    const PlugVrmExpression *expression = playing->expression;
    float *value = frame + playing->offset;

    *value = expression->is_binary ? (float) (*value > 0.5f) : CLAMP (*value, 0, 1);
    for (guint group = 0; group < PLUG_VRM_N_GROUPS; group++) {
      if (expression->overrides[group] == PLUG_VRM_OVERRIDE_BLEND)
        overridden[group] += *value;
      else if (expression->overrides[group] == PLUG_VRM_OVERRIDE_BLOCK)
        overridden[group] += *value > 0;
    }
  }
  PLUG_FOR_ELEMENTS (const Playing, playing, expressions) {
    double amount = overridden[playing->expression->group];

    if (amount > 0)
      frame[playing->offset] *= playing->expression->is_binary ? 0 : (float) MAX (1 - amount, 0);
  }
}

static void
list_terms (Mixer *mixer)
{
  PLUG_FOR_POINTERS (const GPtrArray, targets, mixer->file->face.targets) {
    GArray *terms = g_array_new (FALSE, FALSE, sizeof (Term));

    PLUG_FOR_POINTERS (const char, name, targets) {
      const PlugProperty *property = g_hash_table_lookup (mixer->shapes, name);

      if (property != NULL)
        g_array_append_vals (terms,
            &(Term){ { (int) targets_index, PLUG_NONE, name_index, 1 }, property->offset }, 1);
    }
    g_ptr_array_add (mixer->terms, terms);
  }
  PLUG_FOR_ELEMENTS (const Playing, playing, mixer->playing) {
    PLUG_FOR_ELEMENTS (const PlugVrmBind, bind, playing->expression->binds)
      g_array_append_vals (mixer->terms->pdata[bind->mesh], &(Term){ *bind, playing->offset }, 1);
  }
}

/* The weights that the node has when nothing animates it. */
static float *
dup_default_weights (const PlugCharacterFile *file, guint node, guint mesh, guint n_targets)
{
  const PlugJsonValue *list = plug_gltf_find_typed (
      plug_gltf_item (file->asset, PLUG_ASSET_NODES, node), "weights", PLUG_JSON_LIST);
  float *weights = g_new0 (float, n_targets);

  if (list == NULL)
    list = plug_gltf_find_typed (
        plug_gltf_item (file->asset, PLUG_ASSET_MESHES, mesh), "weights", PLUG_JSON_LIST);
  for (guint i = 0; list != NULL && i < MIN (list->length, n_targets); i++) {
    if (list[1 + i].type == PLUG_JSON_NUMBER && isfinite ((float) list[1 + i].number))
      weights[i] = (float) list[1 + i].number;
  }
  return weights;
}

/* Fits the weights of the @n_driven targets. The target of each of @terms is an index among them.
 */
static PlugCurve *
fit_weights (const Mixer *mixer, const GArray *terms, guint n_driven, GError **error)
{
  const PlugClip *samples = mixer->flat->samples.clip;
  g_autoptr (PlugHeader) header = plug_header_new ("");
  g_autoptr (PlugClip) clip = plug_clip_new (n_driven);
  g_autofree int *properties = g_new (int, n_driven);
  g_autofree float *zeros = g_new0 (float, n_driven);
  PlugKeyJob job = plug_gltf_key_job (mixer->flat, mixer->options);

  /* The fitter holds a scalar to a share of its range, unless its name is a blend shape's. */
  for (guint i = 0; i < n_driven; i++)
    properties[i] = plug_header_add_value (header, "JawOpen", PLUG_KIND_SCALAR, PLUG_NONE, 0);
  if (!plug_header_seal (header, error))
    return NULL;
  plug_clip_reserve (clip, samples->n_frames);
  for (guint frame = 0; frame < samples->n_frames; frame++) {
    plug_clip_add_frame (clip, 0, 0, zeros);

    const float *values = plug_clip_frame (samples, frame);
    float *weights = plug_clip_frame (clip, frame);

    PLUG_FOR_ELEMENTS (const Term, term, terms) {
      double sum = weights[term->bind.target] + term->bind.weight * values[term->offset];

      weights[term->bind.target] = (float) CLAMP (sum, -G_MAXFLOAT, G_MAXFLOAT);
    }
  }
  job.header = header;
  job.clip = clip;
  return plug_keys_fit_values (&job, properties, n_driven);
}

static gboolean
animate_node (const Mixer *mixer, PlugGltfDocument *document, guint node, guint mesh,
    gboolean *is_animated, GError **error)
{
  guint n_targets = ((const GPtrArray *) mixer->file->face.targets->pdata[mesh])->len;
  const GArray *candidates = mixer->terms->pdata[mesh];
  g_autoptr (GArray) terms = g_array_new (FALSE, FALSE, sizeof (Term));
  g_autofree guint *driven = g_new (guint, n_targets);
  g_autofree guint *ranks = g_new0 (guint, n_targets); /* in @driven, from 1 */
  guint n_driven = 0;

  PLUG_FOR_ELEMENTS (const Term, candidate, candidates) {
    Term term = *candidate;

    if (term.bind.node != PLUG_NONE && term.bind.node != (int) node)
      continue;
    if (ranks[term.bind.target] == 0) {
      driven[n_driven++] = term.bind.target;
      ranks[term.bind.target] = n_driven;
    }
    term.bind.target = ranks[term.bind.target] - 1;
    g_array_append_val (terms, term);
  }
  if (n_driven == 0)
    return TRUE;

  g_autoptr (PlugCurve) curve = fit_weights (mixer, terms, n_driven, error);

  if (curve == NULL)
    return FALSE;
  if (document->buffer->len + (guint64) curve->n_keys * n_targets * sizeof (float) >
      PLUG_MAX_GLTF_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT,
        "with the weights of its morph targets, the file would be larger than the limit of %d MiB",
        PLUG_MAX_GLTF_SIZE >> 20);

  g_autofree float *defaults = dup_default_weights (mixer->file, node, mesh, n_targets);
  g_autoptr (PlugCurve) all =
      plug_gltf_widen (curve, PLUG_KIND_SCALAR, n_targets, defaults, driven);

  plug_gltf_add_channel (document, all, node);
  is_animated[node] = TRUE;
  return TRUE;
}

static gboolean
is_moved (const Mixer *mixer, guint node)
{
  int mesh = g_array_index (mixer->file->nodes, PlugGltfNode, node).mesh;

  return mesh != PLUG_NONE && mixer->file->in_scene[node] &&
      ((const GArray *) mixer->terms->pdata[mesh])->len > 0;
}

static gboolean
check_size (const Mixer *mixer, GError **error)
{
  guint64 n_weights = 0;

  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, mixer->file->nodes) {
    if (is_moved (mixer, node_index))
      n_weights += (guint64) ((const GArray *) mixer->terms->pdata[node->mesh])->len +
          ((const GPtrArray *) mixer->file->face.targets->pdata[node->mesh])->len;
  }
  return n_weights <= MAX_WEIGHTS ||
      plug_fail (error, PLUG_ERROR_LIMIT,
          "its nodes have more morph targets and binds to animate than the limit of 100,000");
}

gboolean
plug_gltf_add_morph_weights (PlugGltfDocument *document, const PlugCharacterFile *file,
    PlugGltfFlat *flat, const PlugGltfOptions *options, gboolean *is_animated, GError **error)
{
  g_autoptr (GHashTable) shapes = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GArray) playing = g_array_new (FALSE, FALSE, sizeof (Playing));
  g_autoptr (GPtrArray) terms = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  Mixer mixer = { file, flat, options, shapes, playing, terms };

  sort_values (&mixer);
  list_terms (&mixer);
  if (!check_size (&mixer, error))
    return FALSE;
  for (guint frame = 0; frame < flat->samples.clip->n_frames; frame++)
    resolve_expressions (playing, plug_clip_frame (flat->samples.clip, frame));
  PLUG_FOR_ELEMENTS (const PlugGltfNode, node, file->nodes) {
    if (is_moved (&mixer, node_index) &&
        !animate_node (&mixer, document, node_index, (guint) node->mesh, is_animated, error))
      return FALSE;
  }
  return TRUE;
}

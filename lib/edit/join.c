#include "edit/join.h"

#include "base/containers.h"
#include "base/error.h"
#include "model/frame.h"
#include "model/origin.h"
#include "model/timecode.h"
#include "retarget/character.h"
#include "retarget/face-reader.h"

#include <string.h>

/* A face tracker may send a root, a neck, a head and eyes. */
#define MAX_FACE_NODES 5

typedef struct {
  PlugHeader *header;
  gboolean yields_arkit;                         /* its ARKit values are renamed */
  guint first_node, first_property, first_value; /* in the joined header */
} Part;

static int
shift_node (const Part *part, int node)
{
  return node == PLUG_NONE ? PLUG_NONE : node + (int) part->first_node;
}

static Part *
find_lead (const PlugJoin *join)
{
  Part *lead = NULL;
  guint most = 0;

  PLUG_FOR_ELEMENTS (Part, part, join->parts) {
    guint n_moved = part->header->n_properties - plug_header_count_non_motion (part->header);

    if (lead == NULL || n_moved > most) {
      lead = part;
      most = n_moved;
    }
  }
  return lead;
}

static gboolean
has_few_nodes (const Part *part)
{
  return part->header->n_nodes <= MAX_FACE_NODES;
}

/* The name by which two spellings of a preset are the same. */
static const char *
get_meaning (const PlugProperty *property)
{
  int preset = plug_preset_find (property->name);

  return preset >= 0 ? plug_presets[preset].name : property->name;
}

/* Adds what the presets of a @face mean, and its other expressions too if it is from VMC. */
static void
add_expressions (GHashTable *meanings, const PlugHeader *face, gboolean is_vmc)
{
  guint n_presets = 0;

  for (guint i = 0; i < face->n_properties; i++)
    n_presets += plug_preset_find (face->properties[i].name) >= 0;
  for (guint i = 0; i < face->n_properties; i++) {
    const PlugProperty *property = &face->properties[i];

    if (property->node == PLUG_NONE &&
        (is_vmc || (n_presets >= PLUG_MIN_PRESETS && plug_preset_find (property->name) >= 0)))
      g_hash_table_add (meanings, (gpointer) get_meaning (property));
  }
}

/* A body that comes as VMC has every expression of its sender's model, tracked or not. So those
 * give way to the same in a part that is only a face, and its ARKit values do so all together. */
static void
yield_face (PlugJoin *join, Part *body, PlugHeader *joined)
{
  if (has_few_nodes (body))
    return;

  PlugFaceMap own = plug_face_map (body->header);
  g_autoptr (GHashTable) meanings = g_hash_table_new (g_str_hash, g_str_equal);

  PLUG_FOR_ELEMENTS (const Part, part, join->parts) {
    if (!has_few_nodes (part))
      continue;

    PlugFaceMap other = plug_face_map (part->header);

    for (guint i = 0; i < PLUG_FACE_N_VALUES; i++)
      body->yields_arkit |= own.shapes[i] != PLUG_NONE && other.shapes[i] != PLUG_NONE;
    add_expressions (meanings, part->header, other.keeps_spelling);
  }
  for (guint i = 0; i < body->header->n_properties; i++) {
    PlugProperty *property = &joined->properties[body->first_property + i];

    if (plug_face_find (property->name) >= 0 ? !body->yields_arkit
                                             : property->node != PLUG_NONE ||
                !g_hash_table_contains (meanings, get_meaning (property)))
      continue;

    g_autofree char *name = g_strconcat (property->name, PLUG_JOIN_YIELDED_SUFFIX, NULL);

    property->name = plug_header_keep_string (joined, name);
    join->lead_yields_face = TRUE;
  }
}

static void
add_nodes (PlugHeader *joined, Part *part, GHashTable *ids)
{
  part->first_node = joined->n_nodes;
  for (guint i = 0; i < part->header->n_nodes; i++) {
    const PlugNode *model = &part->header->nodes[i];
    int index = plug_header_add_node_like (joined, model, shift_node (part, model->parent));
    PlugNode *node = &joined->nodes[index];

    while (node->id != NULL && !g_hash_table_add (ids, (gpointer) node->id)) {
      g_autofree char *id = g_strdup_printf ("%s#%u", node->id, joined->n_nodes);

      node->id = plug_header_keep_string (joined, id);
    }
  }
}

/* Weights in percent become weights to 1, since the metadata could not say which they are. */
static void
add_properties (PlugJoin *join, PlugHeader *joined, Part *part, guint n_values)
{
  const PlugHeader *header = part->header;

  part->first_property = joined->n_properties;
  for (int i = 0; i < (int) header->n_properties; i++) {
    const PlugProperty *model = &header->properties[i];
    int index = plug_header_add_property_like (joined, model, shift_node (part, model->node));
    float full_weight = plug_face_full_weight (header, i);

    if (model->node != PLUG_NONE && header->nodes[model->node].moving_parent == i &&
        model->default_value >= 0)
      joined->properties[index].default_value += (float) part->first_node;
    if (full_weight == 1)
      continue;
    if (join->full_weights == NULL)
      join->full_weights = g_new0 (float, n_values);
    join->full_weights[part->first_value + model->offset] = full_weight;
    joined->properties[index].default_value /= full_weight;
  }
}

static void
add_sets (PlugHeader *joined, const PlugHeader *header)
{
  g_autoptr (GHashTable) groups = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < joined->n_sets; i++)
    g_hash_table_add (groups, (gpointer) joined->sets[i].group);
  for (const PlugSet *set = header->sets; set != NULL && set < header->sets + header->n_sets;
       set++) {
    if (!g_hash_table_contains (groups, set->group))
      plug_header_add_set (joined, set->group, set->name, (const char *const *) set->properties);
  }
}

/* States the naming of ARKit's shapes, which the order and name of the parts no longer imply. */
static gboolean
name_faces (const PlugJoin *join, PlugHeader *joined, GError **error)
{
  const Part *owners[PLUG_FACE_N_VALUES] = { NULL };
  const Part *with_pairs = NULL;
  gboolean has_app_headings = FALSE, is_vmc = TRUE;

  PLUG_FOR_ELEMENTS (Part, part, join->parts) {
    PlugFaceMap map = plug_face_map (part->header);

    is_vmc &= map.keeps_spelling;
    for (guint i = 0; i < PLUG_FACE_N_VALUES && !part->yields_arkit; i++) {
      gboolean is_of_pair = plug_face_swap_left_right (i) != i;

      if (map.shapes[i] == PLUG_NONE)
        continue;

      const Part *other = owners[i];

      if (other == NULL && is_of_pair && with_pairs != NULL &&
          has_app_headings != map.has_app_headings)
        other = with_pairs;
      if (other != NULL)
        return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
            "the streams \"%s\" and \"%s\" both have a face (%s), and a performer has only one: "
            "select the values that each should give",
            other->header->name, part->header->name, part->header->properties[map.shapes[i]].name);
      owners[i] = part;
      if (is_of_pair) {
        with_pairs = part;
        has_app_headings = map.has_app_headings;
      }
    }
  }
  plug_header_set_metadata (joined, PLUG_FACE_NAMING,
      is_vmc                 ? PLUG_FACE_NAMING_VMC
          : has_app_headings ? PLUG_FACE_NAMING_LIVE_LINK
                             : PLUG_FACE_NAMING_ARKIT);
  return TRUE;
}

static void
join_rates_and_bounds (const PlugJoin *join, PlugHeader *joined)
{
  gboolean is_rounded = TRUE, has_rate = TRUE;

  joined->is_master = TRUE;
  PLUG_FOR_ELEMENTS (Part, part, join->parts) {
    const PlugHeader *header = part->header;

    if ((guint64) header->rate_n * joined->rate_d > (guint64) joined->rate_n * header->rate_d)
      plug_header_set_rate (joined, header->rate_n, header->rate_d);
    has_rate &= header->rate_n != 0;
    joined->bound.tolerance = MAX (joined->bound.tolerance, header->bound.tolerance);
    joined->bound.distance = MAX (joined->bound.distance, header->bound.distance);
    joined->is_master &= header->is_master;
    is_rounded &= plug_bound_is_lossless (header->bound) ||
        plug_header_get_metadata (header, PLUG_KEY_ROUNDED) != NULL;
  }
  /* A part with no rate may be the fastest. */
  if (!has_rate)
    plug_header_set_rate (joined, 0, 1);
  plug_header_set_metadata (joined, PLUG_KEY_ROUNDED,
      is_rounded && !plug_bound_is_lossless (joined->bound) ? "yes" : NULL);
}

/* From each name of a node or property of @part to its name in @sealed, where the two differ. */
static GHashTable *
list_renames (const Part *part, const PlugHeader *sealed)
{
  GHashTable *renames = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  const PlugHeader *header = part->header;

  for (guint i = 0; i < header->n_nodes; i++) {
    const char *label = sealed->nodes[part->first_node + i].label;

    if (!g_str_equal (label, header->nodes[i].label))
      g_hash_table_insert (renames, g_strdup (header->nodes[i].label), g_strdup (label));
  }
  for (int i = 0; i < (int) header->n_properties; i++) {
    g_autofree char *before = plug_header_dup_property_name (header, i);
    g_autofree char *after = plug_header_dup_property_name (sealed, (int) part->first_property + i);

    if (!g_str_equal (before, after))
      g_hash_table_insert (renames, g_steal_pointer (&before), g_steal_pointer (&after));
  }
  return renames;
}

static gboolean
is_about_whole_part (const char *key)
{
  return g_str_equal (key, PLUG_FACE_NAMING) || g_str_equal (key, PLUG_FACE_WEIGHTS) ||
      g_str_equal (key, PLUG_KEY_ROUNDED);
}

/* A key such as origin/NAME is about the node or property called NAME. */
static void
add_metadata (PlugHeader *joined, const Part *part, const PlugHeader *sealed, gboolean is_lead)
{
  g_autoptr (GHashTable) renames = list_renames (part, sealed);
  gboolean has_timecode = plug_header_get_metadata (joined, PLUG_CLOCK_TIMECODE) != NULL;

  if (!has_timecode && plug_header_get_metadata (part->header, PLUG_CLOCK_TIMECODE) != NULL)
    plug_header_set_metadata (joined, PLUG_CLOCK_BASE, NULL);

  PLUG_FOR_TREE (entry, part->header->metadata) {
    const char *key = g_tree_node_key (entry);
    const char *value = g_tree_node_value (entry);
    gboolean is_bone = g_str_has_prefix (key, PLUG_BONE_KEY_PREFIX);

    if (is_about_whole_part (key) || (has_timecode && g_str_equal (key, PLUG_CLOCK_BASE)) ||
        (!is_lead && (is_bone || g_str_equal (key, PLUG_CHARACTER_METADATA))))
      continue;

    const char *slash = is_bone ? NULL : strchr (key, '/');
    const char *subject = slash != NULL ? g_hash_table_lookup (renames, slash + 1) : NULL;
    g_autofree char *new_key = subject != NULL
        ? g_strdup_printf ("%.*s/%s", (int) (slash - key), key, subject)
        : g_strdup (key);

    if (g_str_equal (key, PLUG_LOOK_AT_METADATA) && g_hash_table_contains (renames, value))
      value = g_hash_table_lookup (renames, value);
    if (plug_header_get_metadata (joined, new_key) == NULL)
      plug_header_set_metadata (joined, new_key, value);
  }
}

static PlugHeader *
join_headers (PlugJoin *join, guint n_values, GError **error)
{
  Part *lead = find_lead (join);
  g_autoptr (PlugHeader) sealed = plug_header_new (lead->header->name);
  g_autoptr (GHashTable) ids = g_hash_table_new (g_str_hash, g_str_equal);

  sealed->player_id = lead->header->player_id;
  add_nodes (sealed, lead, ids);
  PLUG_FOR_ELEMENTS (Part, part, join->parts) {
    if (part != lead)
      add_nodes (sealed, part, ids);
    add_properties (join, sealed, part, n_values);
    add_sets (sealed, part->header);
  }
  yield_face (join, lead, sealed);
  join_rates_and_bounds (join, sealed);
  if (!name_faces (join, sealed, error) || !plug_header_seal (sealed, error))
    return NULL;

  /* Metadata speaks of labels, which only sealing gives. */
  g_autoptr (PlugHeader) joined = plug_header_copy (sealed);

  add_metadata (joined, lead, sealed, TRUE);
  PLUG_FOR_ELEMENTS (Part, part, join->parts) {
    if (part != lead)
      add_metadata (joined, part, sealed, FALSE);
  }
  return plug_header_seal (joined, error) ? g_steal_pointer (&joined) : NULL;
}

PlugJoin *
plug_join_new (const GPtrArray *parts, GError **error)
{
  g_autoptr (PlugJoin) join = g_new0 (PlugJoin, 1);
  guint n_values = 0;

  join->parts = g_array_new (FALSE, FALSE, sizeof (Part));
  PLUG_FOR_POINTERS (PlugHeader, header, parts) {
    Part part = { plug_header_ref (header), .first_value = n_values };

    g_array_append_val (join->parts, part);
    n_values += header->n_values;
  }
  join->header =
      parts->len == 1 ? plug_header_ref (parts->pdata[0]) : join_headers (join, n_values, error);
  return join->header != NULL ? g_steal_pointer (&join) : NULL;
}

void
plug_join_free (PlugJoin *join)
{
  PLUG_FOR_ELEMENTS (Part, part, join->parts)
    plug_header_unref (part->header);
  g_clear_pointer (&join->header, plug_header_unref);
  g_array_unref (join->parts);
  g_free (join->full_weights);
  g_free (join);
}

gboolean
plug_join_is_of (const PlugJoin *join, const GPtrArray *parts)
{
  gboolean is_same = join->parts->len == parts->len;

  for (guint i = 0; is_same && i < parts->len; i++)
    is_same = g_array_index (join->parts, Part, i).header == parts->pdata[i];
  return is_same;
}

void
plug_join_finish_frame (const PlugJoin *join, float *frame)
{
  for (guint i = 0; join->full_weights != NULL && i < join->header->n_values; i++) {
    if (join->full_weights[i] != 0)
      frame[i] /= join->full_weights[i];
  }
  PLUG_FOR_ELEMENTS (Part, part, join->parts) {
    const PlugHeader *header = part->header;

    for (guint i = 0; header->has_moving_parents && i < header->n_nodes; i++) {
      int property = header->nodes[i].moving_parent;

      if (property != PLUG_NONE)
        frame[part->first_value + header->properties[property].offset] = (float) shift_node (
            part, plug_frame_get_parent (header, frame + part->first_value, (int) i));
    }
  }
}

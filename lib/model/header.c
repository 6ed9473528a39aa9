/* Building, copying and looking into headers. */
#include "model/header.h"

#include "base/arithmetic.h"
#include "base/containers.h"
#include "base/error.h"
#include "base/units.h"
#include "base/wire.h"

#include <string.h>

/* Makes room for one more item. Capacity is the next power of two, so it need not be stored. */
static gpointer
grow (gpointer items, guint n_items, gsize item_size)
{
  if ((n_items & (n_items - 1)) != 0)
    return items;
  return g_realloc_n (items, MAX ((gsize) n_items * 2, 1), item_size);
}

const char *
plug_kind_name (PlugKind kind)
{
  static const char *const names[] = { "scalar", "discrete", "translation", "rotation", "scale" };

  return (guint) kind < G_N_ELEMENTS (names) ? names[kind] : "unknown";
}

PlugHeader *
plug_header_new (const char *name)
{
  PlugHeader *header = g_new0 (PlugHeader, 1);

  g_atomic_ref_count_init (&header->references);
  header->strings = g_string_chunk_new (1024);
  header->metadata = g_tree_new ((GCompareFunc) strcmp);
  header->name = plug_header_keep_string (header, name);
  header->rate_d = 1;
  return header;
}

PlugHeader *
plug_header_ref (PlugHeader *header)
{
  g_return_val_if_fail (header != NULL, NULL);

  g_atomic_ref_count_inc (&header->references);
  return header;
}

void
plug_header_unref (PlugHeader *header)
{
  g_return_if_fail (header != NULL);

  if (!g_atomic_ref_count_dec (&header->references))
    return;
  for (guint i = 0; i < header->n_sets; i++)
    g_strfreev (header->sets[i].properties);
  g_free (header->sets);
  g_free (header->nodes);
  g_free (header->properties);
  g_free (header->defaults);
  g_free (header->order);
  g_bytes_unref (header->codec_setup);
  g_bytes_unref (header->bytes);
  g_tree_unref (header->metadata);
  g_string_chunk_free (header->strings);
  g_free (header);
}

const char *
plug_header_keep_string (PlugHeader *header, const char *text)
{
  if (text == NULL || *text == '\0')
    return "";
  if (g_utf8_validate (text, -1, NULL))
    return g_string_chunk_insert (header->strings, text);

  g_autofree char *valid = g_utf8_make_valid (text, -1);

  return g_string_chunk_insert (header->strings, valid);
}

void
plug_header_set_rate (PlugHeader *header, guint numerator, guint denominator)
{
  g_return_if_fail (header != NULL && header->bytes == NULL);

  guint divisor = (guint) plug_gcd (numerator, denominator);

  header->rate_n = numerator > 0 ? numerator / divisor : 0;
  header->rate_d = numerator > 0 ? denominator / divisor : 1;
}

void
plug_header_set_metadata (PlugHeader *header, const char *key, const char *value)
{
  g_return_if_fail (header != NULL && header->bytes == NULL && key != NULL);

  if (value == NULL)
    g_tree_remove (header->metadata, key);
  else
    g_tree_insert (header->metadata, (gpointer) plug_header_keep_string (header, key),
        (gpointer) plug_header_keep_string (header, value));
}

const char *
plug_header_get_metadata (const PlugHeader *header, const char *key)
{
  g_return_val_if_fail (header != NULL && key != NULL, NULL);

  return g_tree_lookup (header->metadata, key);
}

int
plug_header_add_node (PlugHeader *header, const char *name, int parent, const PlugTransform *rest)
{
  g_return_val_if_fail (header != NULL && header->bytes == NULL, PLUG_NONE);

  /* Made first, since @rest may point into the nodes that are about to move. */
  PlugNode node = {
    .name = plug_header_keep_string (header, name),
    .parent = parent,
    .rest = rest != NULL ? *rest : (PlugTransform) PLUG_TRANSFORM_IDENTITY,
  };

  header->nodes = grow (header->nodes, header->n_nodes, sizeof (PlugNode));
  header->nodes[header->n_nodes] = node;
  return (int) header->n_nodes++;
}

static int
add_property (PlugHeader *header, PlugProperty property)
{
  header->properties = grow (header->properties, header->n_properties, sizeof (PlugProperty));
  header->properties[header->n_properties] = property;
  return (int) header->n_properties++;
}

int
plug_header_add_motion (PlugHeader *header, int node, PlugKind kind)
{
  g_return_val_if_fail (header != NULL && header->bytes == NULL, PLUG_NONE);
  g_return_val_if_fail (plug_kind_is_motion (kind) && kind <= PLUG_KIND_SCALE, PLUG_NONE);

  return add_property (
      header, (PlugProperty){ .name = plug_kind_name (kind), .kind = kind, .node = node });
}

int
plug_header_add_value (
    PlugHeader *header, const char *name, PlugKind kind, int node, float default_value)
{
  g_return_val_if_fail (header != NULL && header->bytes == NULL, PLUG_NONE);
  g_return_val_if_fail (!plug_kind_is_motion (kind), PLUG_NONE);

  PlugProperty property = {
    .name = plug_header_keep_string (header, name),
    .kind = kind,
    .node = node,
    .default_value = default_value,
  };

  return add_property (header, property);
}

int
plug_header_add_node_like (PlugHeader *header, const PlugNode *model, int parent)
{
  const char *id = model->id != NULL ? plug_header_keep_string (header, model->id) : NULL;
  int index = plug_header_add_node (header, model->name, parent, &model->rest);

  header->nodes[index].id = id;
  return index;
}

int
plug_header_add_property_like (PlugHeader *header, const PlugProperty *model, int node)
{
  PlugProperty property = *model;

  property.node = node;
  if (!plug_kind_is_motion (model->kind))
    property.name = plug_header_keep_string (header, model->name);
  return add_property (header, property);
}

void
plug_header_add_set (
    PlugHeader *header, const char *group, const char *name, const char *const *properties)
{
  PlugSet set = {
    .group = plug_header_keep_string (header, group),
    .name = plug_header_keep_string (header, name),
    .properties = g_new0 (char *, g_strv_length ((GStrv) properties) + 1),
  };

  for (guint i = 0; properties[i] != NULL; i++)
    set.properties[i] = g_utf8_make_valid (properties[i], -1);
  header->sets = grow (header->sets, header->n_sets, sizeof (PlugSet));
  header->sets[header->n_sets++] = set;
}

PlugHeader *
plug_header_copy_empty (const PlugHeader *header)
{
  PlugHeader *copy = plug_header_new (header->name);

  copy->player_id = header->player_id;
  copy->rate_n = header->rate_n;
  copy->rate_d = header->rate_d;
  copy->bound = header->bound;
  copy->is_master = header->is_master;
  copy->codec_setup = header->codec_setup != NULL ? g_bytes_ref (header->codec_setup) : NULL;
  PLUG_FOR_TREE (entry, header->metadata)
    plug_header_set_metadata (copy, g_tree_node_key (entry), g_tree_node_value (entry));
  for (guint i = 0; i < header->n_sets; i++) {
    const PlugSet *set = &header->sets[i];

    plug_header_add_set (copy, set->group, set->name, (const char *const *) set->properties);
  }
  return copy;
}

PlugHeader *
plug_header_copy (const PlugHeader *header)
{
  PlugHeader *copy = plug_header_copy_empty (header);

  for (guint i = 0; i < header->n_nodes; i++)
    plug_header_add_node_like (copy, &header->nodes[i], header->nodes[i].parent);
  for (guint i = 0; i < header->n_properties; i++)
    plug_header_add_property_like (copy, &header->properties[i], header->properties[i].node);
  return copy;
}

GBytes *
plug_header_get_bytes (const PlugHeader *header)
{
  g_return_val_if_fail (header != NULL && header->bytes != NULL, NULL);

  return header->bytes;
}

gboolean
plug_header_equal (const PlugHeader *a, const PlugHeader *b)
{
  return a == b || g_bytes_equal (a->bytes, b->bytes);
}

static gboolean
is_same_transform (const PlugTransform *a, const PlugTransform *b)
{
  return plug_floats_are_same (a->translation, b->translation, 3) &&
      plug_floats_are_same (a->rotation, b->rotation, 4) &&
      plug_floats_are_same (a->scale, b->scale, 3);
}

gboolean
plug_header_has_same_nodes (const PlugHeader *a, const PlugHeader *b)
{
  if (a->n_nodes != b->n_nodes)
    return FALSE;
  for (guint i = 0; i < a->n_nodes; i++) {
    const PlugNode *one = &a->nodes[i];
    const PlugNode *other = &b->nodes[i];

    if (!g_str_equal (one->label, other->label) || one->parent != other->parent ||
        !is_same_transform (&one->rest, &other->rest))
      return FALSE;
  }
  return TRUE;
}

guint64
plug_header_frame_duration (const PlugHeader *header)
{
  return header->rate_n > 0 ? (guint64) PLUG_SECOND * header->rate_d / header->rate_n : 0;
}

char *
plug_header_dup_node_path (const PlugHeader *header, int node)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  GString *path = g_string_new (NULL);

  for (; node != PLUG_NONE; node = header->nodes[node].parent)
    g_ptr_array_add (labels, (gpointer) header->nodes[node].label);
  for (guint i = labels->len; i-- > 0;) {
    g_string_append (path, labels->pdata[i]);
    if (i > 0)
      g_string_append_c (path, '/');
  }
  return g_string_free (path, FALSE);
}

char *
plug_header_dup_property_name (const PlugHeader *header, int property)
{
  const PlugProperty *named = &header->properties[property];

  if (named->node == PLUG_NONE)
    return g_strdup (named->label);
  return g_strconcat (header->nodes[named->node].label, ".", named->label, NULL);
}

/* A property of @set that the stream carries and that @other, if any, does not list. */
static const char *
find_carried (const PlugSet *set, GHashTable *carried, const PlugSet *other)
{
  for (GStrv name = set->properties; *name != NULL; name++) {
    if (g_hash_table_contains (carried, *name) &&
        (other == NULL || !g_strv_contains ((const char *const *) other->properties, *name)))
      return *name;
  }
  return NULL;
}

static guint
count_carried (const PlugSet *set, GHashTable *carried)
{
  guint count = 0;

  for (GStrv name = set->properties; *name != NULL; name++)
    count += g_hash_table_contains (carried, *name);
  return count;
}

/* Sets may overlap, so this tests whether the set with the most of the stream's properties has all
 * of them. */
static gboolean
check_group (const PlugSet *sets, guint n_sets, GHashTable *carried, GError **error)
{
  const PlugSet *fullest = sets;
  guint most = 0;

  for (const PlugSet *set = sets; set < sets + n_sets; set++) {
    guint count = count_carried (set, carried);

    fullest = count > most ? set : fullest;
    most = MAX (most, count);
  }
  for (const PlugSet *set = sets; set < sets + n_sets; set++) {
    const char *extra = set != fullest ? find_carried (set, carried, fullest) : NULL;
    const char *own = extra != NULL ? find_carried (fullest, carried, set) : NULL;

    if (extra != NULL)
      return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
          "the stream drives two sets of the group \"%s\", \"%s\" (%s) and \"%s\" (%s): "
          "choose one, as in %s=%s",
          set->group, fullest->name, own != NULL ? own : find_carried (fullest, carried, NULL),
          set->name, extra, set->group, set->name);
  }
  return TRUE;
}

gboolean
plug_header_check_groups (const PlugHeader *header, GError **error)
{
  if (header->n_sets == 0)
    return TRUE;

  g_autoptr (GHashTable) carried = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < header->n_properties; i++)
    g_hash_table_add (carried, (gpointer) header->properties[i].name);

  for (guint first = 0, end = 0; first < header->n_sets; first = end) {
    while (end < header->n_sets && g_str_equal (header->sets[end].group, header->sets[first].group))
      end++;
    if (!check_group (header->sets + first, end - first, carried, error))
      return FALSE;
  }
  return TRUE;
}

guint
plug_header_count_kind (const PlugHeader *header, PlugKind kind)
{
  guint count = 0;

  for (guint i = 0; i < header->n_properties; i++)
    count += header->properties[i].kind == kind;
  return count;
}

gboolean
plug_header_has_own_name (const PlugHeader *header, int index)
{
  const PlugProperty *property = &header->properties[index];
  const PlugNode *node = property->node != PLUG_NONE ? &header->nodes[property->node] : NULL;

  return !plug_kind_is_motion (property->kind) &&
      (node == NULL || (node->active != index && node->moving_parent != index));
}

/* Headers as `plug.Header` messages. */
#include "model/header-wire.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/wire.h"
#include "plug.pb-c.h"

/* Field numbers in plug.proto, for counting before unpacking. */
#define HEADER_NODES 5
#define HEADER_PROPERTIES 6
#define HEADER_GROUPS 7

static const PlugTransform identity = PLUG_TRANSFORM_IDENTITY;

static char *
unless_empty (const char *text)
{
  return *text != '\0' ? (char *) text : NULL;
}

/* Compares bits, so that -0 is stored too. */
static gsize
count_unless_same (const float *values, const float *usual, gsize n_values)
{
  return plug_floats_are_same (values, usual, n_values) ? 0 : n_values;
}

static void
pack_nodes (Plug__Header *packed, const PlugHeader *header, GPtrArray *pool)
{
  Plug__Node *messages = plug_pool_allocate (pool, header->n_nodes, sizeof *messages);

  packed->nodes = plug_pool_allocate (pool, header->n_nodes, sizeof (gpointer));
  for (guint i = 0; i < header->n_nodes; i++) {
    PlugNode *node = &header->nodes[i];
    Plug__Node *message = &messages[i];

    plug__node__init (message);
    message->name = unless_empty (node->name);
    message->id = (char *) node->id;
    message->parent_distance = node->parent == PLUG_NONE ? 0 : (int) i - node->parent;
    message->has_parent_distance = message->parent_distance != 1;
    message->translation = node->rest.translation;
    message->n_translation = count_unless_same (node->rest.translation, identity.translation, 3);
    message->rotation = node->rest.rotation;
    message->n_rotation = count_unless_same (node->rest.rotation, identity.rotation, 4);
    message->scale = node->rest.scale;
    message->n_scale = count_unless_same (node->rest.scale, identity.scale, 3);
    packed->nodes[packed->n_nodes++] = message;
  }
}

static void
pack_properties (Plug__Header *packed, const PlugHeader *header, GPtrArray *pool)
{
  Plug__Property *messages = plug_pool_allocate (pool, header->n_properties, sizeof *messages);
  int last_node = 0;

  packed->properties = plug_pool_allocate (pool, header->n_properties, sizeof (gpointer));
  for (guint i = 0; i < header->n_properties; i++) {
    const PlugProperty *property = &header->properties[i];
    Plug__Property *message = &messages[i];

    plug__property__init (message);
    message->kind = (Plug__Property__Kind) property->kind;
    message->has_kind = property->kind != PLUG_KIND_SCALAR;
    message->axes = unless_empty (property->axes);
    if (!plug_kind_is_motion (property->kind)) {
      message->name = unless_empty (property->name);
      message->default_value = property->default_value;
      message->has_default_value = plug_float_to_bits (property->default_value) != 0;
    }
    if (property->node != PLUG_NONE) {
      message->has_node_step = TRUE;
      message->node_step = property->node - last_node;
      last_node = property->node;
    }
    packed->properties[packed->n_properties++] = message;
  }
}

static void
pack_groups (Plug__Header *packed, const PlugHeader *header, GPtrArray *pool)
{
  Plug__Group *groups = plug_pool_allocate (pool, header->n_sets, sizeof *groups);
  Plug__Group__Set *sets = plug_pool_allocate (pool, header->n_sets, sizeof *sets);
  Plug__Group__Set **set_pointers = plug_pool_allocate (pool, header->n_sets, sizeof (gpointer));
  Plug__Group *group = NULL;

  packed->groups = plug_pool_allocate (pool, header->n_sets, sizeof (gpointer));
  for (guint i = 0; i < header->n_sets; i++) {
    const PlugSet *set = &header->sets[i];

    if (group == NULL || !g_str_equal (group->name, set->group)) {
      group = &groups[i];
      plug__group__init (group);
      group->name = (char *) set->group;
      group->sets = &set_pointers[i];
      packed->groups[packed->n_groups++] = group;
    }
    plug__group__set__init (&sets[i]);
    sets[i].name = (char *) set->name;
    sets[i].properties = set->properties;
    sets[i].n_properties = g_strv_length (set->properties);
    group->sets[group->n_sets++] = &sets[i];
  }
}

static void
pack_metadata (Plug__Header *packed, const PlugHeader *header, GPtrArray *pool)
{
  packed->metadata = plug_pool_allocate (pool, g_tree_nnodes (header->metadata), sizeof (gpointer));
  PLUG_FOR_TREE (entry, header->metadata) {
    Plug__Metadata *message = plug_pool_allocate (pool, 1, sizeof *message);

    plug__metadata__init (message);
    message->key = g_tree_node_key (entry);
    message->value = g_tree_node_value (entry);
    packed->metadata[packed->n_metadata++] = message;
  }
}

GBytes *
plug_header_pack (const PlugHeader *header)
{
  g_autoptr (GPtrArray) pool = g_ptr_array_new_with_free_func (g_free);
  /* It points into @header. */
  Plug__Header *message = &(Plug__Header) PLUG__HEADER__INIT;

  /* The name is written even if empty, so that no header is zero bytes long. */
  message->name = (char *) header->name;
  message->player_id = header->player_id;
  message->has_player_id = header->player_id != 0;
  message->rate_numerator = header->rate_n;
  message->has_rate_numerator = header->rate_n != 0;
  message->rate_denominator = header->rate_d;
  message->has_rate_denominator = header->rate_d != 1;
  message->tolerance = header->bound.tolerance;
  message->has_tolerance = header->bound.tolerance != 0 || header->is_master;
  message->distance_tolerance = header->bound.distance;
  message->has_distance_tolerance = header->bound.distance != 0;
  message->has_codec_setup = header->codec_setup != NULL;
  if (message->has_codec_setup)
    message->codec_setup.data =
        (guint8 *) g_bytes_get_data (header->codec_setup, &message->codec_setup.len);

  pack_nodes (message, header, pool);
  pack_properties (message, header, pool);
  pack_groups (message, header, pool);
  pack_metadata (message, header, pool);

  guint8 *data = g_malloc (plug__header__get_packed_size (message));

  return g_bytes_new_take (data, plug__header__pack (message, data));
}

/* Two bytes of input can make protobuf-c allocate a whole message, so count them first. */
static gboolean
check_counts (const void *data, gsize size, GError **error)
{
  PlugCursor cursor = plug_cursor (data, size);
  PlugField inner;
  gsize n_nodes = 0;
  gsize n_properties = 0;
  gsize n_others = 0;

  if (size > PLUG_MAX_RECORD_SIZE)
    return plug_fail (error, PLUG_ERROR_LIMIT, "the header is larger than the limit of 256 MiB");

  for (PlugField field; plug_cursor_field (&cursor, &field);) {
    if (field.number == HEADER_NODES && ++n_nodes > PLUG_MAX_NODES)
      return plug_fail (
          error, PLUG_ERROR_LIMIT, "the header has more nodes than the limit of 100,000");
    if (field.number == HEADER_PROPERTIES && ++n_properties > PLUG_MAX_VALUES)
      return plug_fail (
          error, PLUG_ERROR_LIMIT, "a frame has more values than the limit of 1,000,000");
    n_others += field.number != HEADER_NODES && field.number != HEADER_PROPERTIES;
    while (field.number == HEADER_GROUPS && plug_cursor_field (&field.content, &inner))
      n_others++;
    if (n_others > PLUG_MAX_VALUES)
      return plug_fail (error, PLUG_ERROR_LIMIT,
          "the header has more groups and metadata than the limit of 1,000,000");
  }
  return TRUE;
}

static gboolean
unpack_floats (float *out, gsize n_wanted, const float *values, gsize n_values)
{
  if (n_values == n_wanted)
    memcpy (out, values, n_values * sizeof (float));
  return n_values == n_wanted || n_values == 0;
}

/* Any index that is out of range becomes one that sealing will refuse. */
static int
to_node_index (gint64 index)
{
  return index >= 0 && index < PLUG_MAX_NODES ? (int) index : PLUG_MAX_NODES;
}

static gboolean
unpack_node (PlugHeader *header, const Plug__Node *message, GError **error)
{
  PlugNode node = { .name = message->name, .id = message->id, .rest = identity };
  int parent = message->parent_distance == 0
      ? PLUG_NONE
      : to_node_index ((gint64) header->n_nodes - message->parent_distance);

  if (!unpack_floats (node.rest.translation, 3, message->translation, message->n_translation) ||
      !unpack_floats (node.rest.rotation, 4, message->rotation, message->n_rotation) ||
      !unpack_floats (node.rest.scale, 3, message->scale, message->n_scale))
    return plug_fail (error, PLUG_ERROR_INVALID,
        "the rest pose of node %u has the wrong number of values", header->n_nodes);
  plug_header_add_node_like (header, &node, parent);
  return TRUE;
}

static gboolean
unpack_property (PlugHeader *header, const Plug__Property *message, int *last_node, GError **error)
{
  PlugKind kind = (PlugKind) message->kind;
  int node = PLUG_NONE;

  if ((guint) kind > PLUG_KIND_SCALE)
    return plug_fail (error, PLUG_ERROR_UNSUPPORTED,
        "property %u is of kind %u, which needs a later version of Plug", header->n_properties,
        (guint) kind);
  if (message->has_node_step)
    node = *last_node = to_node_index ((gint64) *last_node + message->node_step);

  int index = plug_kind_is_motion (kind)
      ? plug_header_add_motion (header, node, kind)
      : plug_header_add_value (header, message->name, kind, node, message->default_value);
  PlugProperty *property = &header->properties[index];

  if (message->axes != NULL &&
      g_strlcpy (property->axes, message->axes, sizeof property->axes) >= sizeof property->axes)
    return plug_fail (error, PLUG_ERROR_INVALID, "property %d has more than two axes", index);
  return TRUE;
}

static void
unpack_group (PlugHeader *header, const Plug__Group *group)
{
  for (gsize i = 0; i < group->n_sets; i++) {
    const Plug__Group__Set *set = group->sets[i];
    g_autofree const char **names = g_new0 (const char *, set->n_properties + 1);

    for (gsize j = 0; j < set->n_properties; j++)
      names[j] = set->properties[j];
    plug_header_add_set (header, group->name, set->name, names);
  }
}

static PlugHeader *
unpack_header (const Plug__Header *message, GError **error)
{
  g_autoptr (PlugHeader) header = plug_header_new (message->name);
  int last_node = 0;

  header->player_id = message->player_id;
  plug_header_set_rate (header, message->rate_numerator, message->rate_denominator);
  header->bound = (PlugBound){ message->tolerance, message->distance_tolerance };
  header->is_master = message->has_tolerance && plug_bound_is_lossless (header->bound);
  if (message->has_codec_setup)
    header->codec_setup = g_bytes_new (message->codec_setup.data, message->codec_setup.len);

  for (gsize i = 0; i < message->n_nodes; i++) {
    if (!unpack_node (header, message->nodes[i], error))
      return NULL;
  }
  for (gsize i = 0; i < message->n_properties; i++) {
    if (!unpack_property (header, message->properties[i], &last_node, error))
      return NULL;
  }
  for (gsize i = 0; i < message->n_groups; i++)
    unpack_group (header, message->groups[i]);
  for (gsize i = 0; i < message->n_metadata; i++) {
    const Plug__Metadata *entry = message->metadata[i];

    plug_header_set_metadata (
        header, entry->key != NULL ? entry->key : "", entry->value != NULL ? entry->value : "");
  }
  return plug_header_seal (header, error) ? g_steal_pointer (&header) : NULL;
}

PlugHeader *
plug_header_from_bytes (const void *data, gsize size, GError **error)
{
  if (!check_counts (data, size, error))
    return NULL;

  Plug__Header *message = plug__header__unpack (NULL, size, data);

  if (message == NULL)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "the header is damaged");

  PlugHeader *header = unpack_header (message, error);

  plug__header__free_unpacked (message, NULL);
  return header;
}

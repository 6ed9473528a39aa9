/* An FBX file lists objects, and then the connections that join each to its owner: a curve to a
 * curve node, that to a layer and to the property that it animates, and a layer to a stack. */
#include "formats/fbx/scene.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/limits.h"
#include "formats/text.h"
#include "model/pose.h"

#include <string.h>

/* A time and a value. Tangents count against the same limit. */
#define NUMBERS_PER_KEY 2

typedef enum {
  MODEL,
  STACK,
  LAYER,
  CURVE_NODE,
  CURVE,
  DEFORMER,
  GEOMETRY,
  CONSTRAINT,
  POSE,
  OTHER
} Kind;

static const char *const kind_names[OTHER] = { "Model", "AnimationStack", "AnimationLayer",
  "AnimationCurveNode", "AnimationCurve", "Deformer", "Geometry", "Constraint", "Pose" };

typedef struct _Object Object;

struct _Object {
  gint64 id;
  Kind kind;
  const PlugFbxRecord *record;
  const char *name;
  int index; /* of a model's node, or of a stack */
  Object *owner;

  Object *target; /* what a curve node animates, or the joint of a skin's cluster */

  /* Of a curve node. */
  const char *property;
  const PlugFbxCurve *curves[3];

  /* Of a layer. */
  gboolean is_muted;
  gboolean is_blended;

  gboolean has_layer; /* of a stack */
  guint n_clusters;   /* of a skin */
  guint bind_rank;    /* of a model: how much the source of its bind matrix counts */
  PlugFbxCurve *curve;
};

typedef struct {
  const PlugFbxTree *tree;
  PlugFbxScene *scene;
  gsize allowance;
  GArray *objects; /* in the file's order */
  GTree *by_id;
} Loader;

/* A name has its class after it in a binary file, and ahead of it in ASCII. */
static const char *
keep_text (const Loader *loader, const PlugFbxRecord *record, guint index, gboolean has_class)
{
  const PlugFbxValue *value = plug_fbx_get (loader->tree, record, index, 'S');

  if (value == NULL)
    return "";

  /* One that is cut here is still too long for a header, which refuses it. */
  g_autofree char *raw = g_strndup (value->bytes, MIN (value->size, 2 * PLUG_MAX_NAME_SIZE));
  const char *colons = has_class && !loader->tree->is_binary ? strstr (raw, "::") : NULL;
  g_autofree char *valid = g_utf8_make_valid (colons != NULL ? colons + 2 : raw, -1);
  g_autoptr (GString) text = g_string_new (valid);

  if (!loader->tree->is_binary)
    g_string_replace (text, "&quot;", "\"", 0);
  return g_string_chunk_insert_const (loader->scene->strings, text->str);
}

static gboolean
add_node (Loader *loader, Object *object, PlugFbxNode node, GError **error)
{
  if (loader->scene->nodes->len == PLUG_MAX_NODES)
    return plug_fail (
        error, PLUG_ERROR_LIMIT, "there are more nodes than the limit of %d", PLUG_MAX_NODES);
  if (!plug_fbx_read_node (loader->tree, object->record, &node, error))
    return FALSE;
  if (!node.is_rotation_active) {
    node.rotation_order = 0;
    for (guint axis = 0; axis < 3; axis++)
      node.parts[PLUG_FBX_PRE_ROTATION][axis] = node.parts[PLUG_FBX_POST_ROTATION][axis] = 0;
  }
  node.name = object->name;
  object->index = (int) loader->scene->nodes->len;
  g_array_append_val (loader->scene->nodes, node);
  return TRUE;
}

static void
add_stack (Loader *loader, Object *object)
{
  PlugFbxStack stack = {
    .name = object->name,
    .start = plug_fbx_get_property (loader->tree, object->record, "LocalStart", 0) *
        loader->scene->settings.tick,
    .stop = plug_fbx_get_property (loader->tree, object->record, "LocalStop", 0) *
        loader->scene->settings.tick,
    .channels = g_array_new (FALSE, FALSE, sizeof (PlugFbxChannel)),
  };

  object->index = (int) loader->scene->stacks->len;
  g_array_append_val (loader->scene->stacks, stack);
}

static gboolean
read_object (Loader *loader, Object *object, const PlugFbxNode *defaults, GError **error)
{
  if (object->kind == MODEL)
    return add_node (loader, object, *defaults, error);
  if (object->kind == CURVE) {
    object->curve = plug_fbx_curve_read (
        loader->tree, object->record, loader->scene->settings.tick, &loader->allowance, error);
    if (object->curve == NULL)
      return FALSE;
    g_ptr_array_add (loader->scene->curves, object->curve);
  } else if (object->kind == STACK) {
    add_stack (loader, object);
  } else if (object->kind == LAYER) {
    object->is_muted = plug_fbx_get_property (loader->tree, object->record, "Mute", 0) != 0;
    object->is_blended = plug_fbx_get_property (loader->tree, object->record, "Weight", 100) != 100;
  }
  loader->scene->n_constraints += object->kind == CONSTRAINT &&
      plug_fbx_find_property (loader->tree, object->record, "Constrained Object") != NULL;
  return TRUE;
}

static gboolean
read_objects (Loader *loader, const PlugFbxRecord *list, GError **error)
{
  PlugFbxNode defaults = { .parent = PLUG_NONE, .parts[PLUG_FBX_SCALING] = { 1, 1, 1 } };

  if (!plug_fbx_read_node (
          loader->tree, plug_fbx_find_template (loader->tree, "Model"), &defaults, error))
    return FALSE;
  PLUG_FBX_FOR_CHILDREN (record, list) {
    Object object = { .id = plug_fbx_get_integer (loader->tree, record, 0),
      .record = record,
      .name = keep_text (loader, record, 1, TRUE) };

    if (object.id == 0)
      continue;
    while (object.kind < OTHER && !plug_fbx_is_named (record, kind_names[object.kind]))
      object.kind++;
    if (!read_object (loader, &object, &defaults, error)) {
      g_prefix_error (error, "%s %" G_GINT64_FORMAT " %s: ", kind_names[object.kind], object.id,
          plug_excerpt (object.name, -1).text);
      return FALSE;
    }
    g_array_append_val (loader->objects, object);
  }
  PLUG_FOR_ELEMENTS (Object, object, loader->objects)
    g_tree_insert (loader->by_id, &object->id, object);
  return TRUE;
}

static Object *
find_connected (const Loader *loader, const PlugFbxRecord *connection, guint index)
{
  gint64 id = plug_fbx_get_integer (loader->tree, connection, index);

  return g_tree_lookup (loader->by_id, &id);
}

static void
connect_objects (Loader *loader, Object *child, Object *parent, const char *property)
{
  if (child->kind == CURVE && parent->kind == CURVE_NODE && child->curve->n_keys > 0) {
    guint axis = g_str_equal (property, "d|Z") ? 2 : g_str_equal (property, "d|Y");

    parent->curves[axis] = child->curve;
  } else if (child->kind == CURVE_NODE && *property != '\0') {
    /* Exporters also join a weight, or a copy of it, to a property of its mesh. */
    if (parent->kind != GEOMETRY && (child->target == NULL || child->target->kind != DEFORMER)) {
      child->target = parent;
      child->property = property;
    }
  } else if (child->kind == MODEL && parent->kind == MODEL && *property == '\0') {
    plug_fbx_scene_get_node (loader->scene, child->index)->parent = parent->index;
  } else if (child->kind == MODEL && parent->kind == DEFORMER) {
    parent->target = child;
  } else if (child->kind == LAYER && parent->kind == STACK) {
    child->owner = parent;
    child->is_blended |= parent->has_layer;
    parent->has_layer = TRUE;
  } else if ((child->kind == CURVE_NODE && parent->kind == LAYER) ||
      (child->kind == DEFORMER && parent->kind == DEFORMER)) {
    child->owner = parent;
    parent->n_clusters += child->kind == DEFORMER;
  }
}

/* The motion does not depend on these matrices, so one that is damaged is passed over. */
static void
offer_bind_matrix (Loader *loader, Object *model, const PlugFbxRecord *record, guint rank)
{
  if (model == NULL || model->kind != MODEL || rank <= model->bind_rank)
    return;

  gsize allowance = 16;
  g_autoptr (GArray) numbers = plug_fbx_read_array (loader->tree, record, &allowance, NULL);

  if (numbers == NULL || numbers->len != 16)
    return;

  const double *m = &g_array_index (numbers, double, 0);
  gboolean is_identity = TRUE;

  for (guint i = 0; i < 16; i++) {
    if (!(fabs (m[i]) < G_MAXFLOAT))
      return;
    is_identity &= m[i] == (i % 5 == 0);
  }
  /* Exporters give the identity to a joint that moves no vertex. */
  if (is_identity && model->bind_rank > 0)
    return;
  model->bind_rank = is_identity ? 1 : rank;
  plug_fbx_scene_get_node (loader->scene, model->index)->bind =
      (PlugAffine){ { { m[0], m[1], m[2] }, { m[4], m[5], m[6] }, { m[8], m[9], m[10] } },
        { m[12], m[13], m[14] } };
}

/* A skin's clusters are what deforms it, so they overrule a stored pose, which may be stale. Among
 * skins or poses, the largest counts most. */
static void
read_bind_matrices (Loader *loader, const Object *object)
{
  if (object->kind == DEFORMER && object->owner != NULL)
    offer_bind_matrix (loader, object->target, plug_fbx_find (object->record, "TransformLink"),
        PLUG_MAX_FBX_ITEMS + object->owner->n_clusters);
  if (object->kind != POSE ||
      !plug_fbx_has_text (loader->tree, plug_fbx_find (object->record, "Type"), 0, "BindPose"))
    return;
  PLUG_FBX_FOR_CHILDREN (entry, object->record)
    offer_bind_matrix (loader, find_connected (loader, plug_fbx_find (entry, "Node"), 0),
        plug_fbx_find (entry, "Matrix"), object->record->n_below);
}

/* Maya puts the name of the deformer ahead of each shape's, as in "blendShape1.jawOpen". */
static const char *
get_shape_name (const Object *shape)
{
  const char *prefix = shape->owner != NULL ? shape->owner->name : "";
  const char *rest = g_str_has_prefix (shape->name, prefix) ? shape->name + strlen (prefix) : "";

  return rest[0] == '.' && !g_ascii_isdigit (rest[1]) ? rest + 1 : shape->name;
}

static PlugFbxChannel
make_channel (const Loader *loader, const Object *curve_node)
{
  static const char *const axis_names[] = { "d|X", "d|Y", "d|Z" };
  const Object *target = curve_node->target;
  PlugFbxChannel channel = { target->name, curve_node->property, PLUG_NONE, PLUG_FBX_OTHER,
    .curves = { curve_node->curves[0], curve_node->curves[1], curve_node->curves[2] } };

  if (target->kind == DEFORMER && g_str_equal (channel.property, "DeformPercent") &&
      channel.curves[0] != NULL) {
    channel.part = PLUG_FBX_WEIGHT;
    channel.owner = get_shape_name (target);
  }
  for (guint part = 0; target->kind == MODEL && part < PLUG_FBX_N_PARTS; part++) {
    if (!g_str_equal (channel.property, plug_fbx_part_names[part]))
      continue;
    channel.node = target->index;
    channel.part = part;
    for (guint axis = 0; axis < 3; axis++)
      channel.values[axis] =
          plug_fbx_get_property (loader->tree, curve_node->record, axis_names[axis],
              plug_fbx_scene_get_node (loader->scene, channel.node)->parts[part][axis]);
  }
  return channel;
}

static void
add_channel (Loader *loader, const Object *curve_node)
{
  const Object *layer = curve_node->owner;

  if (curve_node->kind != CURVE_NODE || curve_node->target == NULL || layer == NULL ||
      layer->owner == NULL || layer->is_muted)
    return;

  PlugFbxStack *stack = &g_array_index (loader->scene->stacks, PlugFbxStack, layer->owner->index);
  PlugFbxChannel channel = make_channel (loader, curve_node);

  if (!layer->is_blended)
    g_array_append_val (stack->channels, channel);
  else if (channel.part != PLUG_FBX_OTHER &&
      (channel.curves[0] != NULL || channel.curves[1] != NULL || channel.curves[2] != NULL))
    stack->blended_layer = layer->name;
}

static gboolean
order_nodes (PlugFbxScene *scene, GError **error)
{
  g_autofree int *parents = g_new (int, scene->nodes->len + 1);

  PLUG_FOR_ELEMENTS (const PlugFbxNode, node, scene->nodes)
    parents[node_index] = node->parent;
  scene->order = g_new (guint, scene->nodes->len + 1);

  int looped = plug_order_parents_first (parents, scene->nodes->len, scene->order);

  return looped == PLUG_NONE ||
      plug_fail (error, PLUG_ERROR_INVALID, "the node %s is its own ancestor",
          plug_excerpt (plug_fbx_scene_get_node (scene, looped)->name, -1).text);
}

static void
clear_stack (gpointer stack)
{
  g_array_unref (((PlugFbxStack *) stack)->channels);
}

PlugFbxScene *
plug_fbx_scene_read (const char *data, gsize size, GError **error)
{
  g_autoptr (PlugFbxTree) tree = plug_fbx_tree_parse (data, size, error);

  if (tree == NULL)
    return NULL;

  g_autoptr (PlugFbxScene) scene = g_new0 (PlugFbxScene, 1);
  g_autoptr (GArray) objects = g_array_new (FALSE, FALSE, sizeof (Object));
  g_autoptr (GTree) by_id = g_tree_new (plug_compare_int64s);
  Loader loader = { tree, scene, (gsize) NUMBERS_PER_KEY * PLUG_MAX_FBX_KEYS, objects, by_id };
  const PlugFbxRecord *connections = plug_fbx_find (plug_fbx_tree_get_root (tree), "Connections");

  scene->nodes = g_array_new (FALSE, FALSE, sizeof (PlugFbxNode));
  scene->stacks = plug_array_new (sizeof (PlugFbxStack), clear_stack);
  scene->curves = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_fbx_curve_free);
  scene->strings = g_string_chunk_new (4096);
  if (!plug_fbx_read_settings (tree, &scene->settings, error) ||
      !read_objects (&loader, plug_fbx_find (plug_fbx_tree_get_root (tree), "Objects"), error))
    return NULL;
  if (connections == NULL)
    return plug_fail_null (error, PLUG_ERROR_INVALID, "it has no Connections, so it is cut short");

  PLUG_FBX_FOR_CHILDREN (connection, connections) {
    Object *child = find_connected (&loader, connection, 1);
    Object *parent = find_connected (&loader, connection, 2);

    if (child != NULL && parent != NULL)
      connect_objects (&loader, child, parent, keep_text (&loader, connection, 3, FALSE));
  }
  PLUG_FOR_ELEMENTS (const Object, object, objects) {
    add_channel (&loader, object);
    read_bind_matrices (&loader, object);
  }
  return order_nodes (scene, error) ? g_steal_pointer (&scene) : NULL;
}

void
plug_fbx_scene_free (PlugFbxScene *scene)
{
  g_array_unref (scene->nodes);
  g_array_unref (scene->stacks);
  g_ptr_array_unref (scene->curves);
  g_string_chunk_free (scene->strings);
  g_free (scene->order);
  g_free (scene);
}

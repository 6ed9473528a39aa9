#include "plm/scene/scene.h"

#include "base/error.h"
#include "base/limits.h"
#include "codec/curves.h"
#include "model/pose.h"

#define POSE_WIDTH (sizeof (PlugTransform) / sizeof (float))

typedef struct {
  PlugUnityGuid guid;
  char *name; /* the first that it was given, or NULL */

  /* How it stood at the end of the Frame that first mentioned it. */
  PlugTransform rest;
  int rest_parent;
  gboolean has_moving_parent;
  gboolean has_active;

  int parent;
  gboolean is_mentioned;
  gboolean exists;
  gboolean is_enabled;
  guint64 destroyed_in; /* 1 + the Frame, or 0 */
} Object;

typedef struct {
  int object;
  guint index;
  float weight;
} Shape;

/* A frame is every object's pose, then the shapes, then what @switched lists. */
struct _PlugPlmScene {
  GArray *objects;
  GArray *locals;         /* of PlugTransform, by object */
  GHashTable *object_ids; /* 1 + the index, by GUID */
  guint n_settled;        /* the objects from earlier Frames */
  GArray *shapes;
  GHashTable *shape_ids; /* 1 + the index, by object and shape index */
  guint64 n_frames;
  gboolean is_overfull;

  PlugPlmSetup *setup; /* NULL if it is out of date */
  GArray *switched;    /* the objects that have an `active` or `parent` property */
};

static Object *
get_object (const PlugPlmScene *scene, guint index)
{
  return &g_array_index (scene->objects, Object, index);
}

static void
clear_object (gpointer object)
{
  g_free (((Object *) object)->name);
}

static void
outdate (PlugPlmScene *scene)
{
  g_clear_pointer (&scene->setup, plug_plm_setup_unref);
}

/* Takes the name of @object. */
static void
add_object (PlugPlmScene *scene, Object object)
{
  object.parent = object.rest_parent;
  object.is_mentioned = object.exists = FALSE;
  object.is_enabled = TRUE;
  object.destroyed_in = 0;
  g_array_append_val (scene->objects, object);
  g_array_append_val (scene->locals, object.rest);
  g_hash_table_insert (
      scene->object_ids, g_strdup (object.guid), GUINT_TO_POINTER (scene->objects->len));
  outdate (scene);
}

static void
learn_from (PlugPlmScene *scene, const PlugPlmScene *earlier)
{
  for (guint i = 0; i < earlier->objects->len; i++) {
    Object object = *get_object (earlier, i);

    object.name = g_strdup (object.name);
    add_object (scene, object);
  }
  for (guint i = 0; i < earlier->shapes->len; i++) {
    const Shape *shape = &g_array_index (earlier->shapes, Shape, i);

    plug_plm_scene_set_shape (scene, shape->object, shape->index, 0);
  }
  scene->n_settled = earlier->n_settled;
  g_array_append_vals (scene->switched, earlier->switched->data, earlier->switched->len);
  if (earlier->setup != NULL)
    scene->setup = plug_plm_setup_ref (earlier->setup);
}

PlugPlmScene *
plug_plm_scene_new (const PlugPlmScene *earlier)
{
  PlugPlmScene *scene = g_new0 (PlugPlmScene, 1);

  scene->objects = g_array_new (FALSE, FALSE, sizeof (Object));
  g_array_set_clear_func (scene->objects, clear_object);
  scene->locals = g_array_new (FALSE, FALSE, sizeof (PlugTransform));
  scene->object_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  scene->shapes = g_array_new (FALSE, FALSE, sizeof (Shape));
  scene->shape_ids = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  scene->switched = g_array_new (FALSE, FALSE, sizeof (guint));
  if (earlier != NULL)
    learn_from (scene, earlier);
  return scene;
}

void
plug_plm_scene_free (PlugPlmScene *scene)
{
  outdate (scene);
  g_array_unref (scene->objects);
  g_array_unref (scene->locals);
  g_hash_table_unref (scene->object_ids);
  g_array_unref (scene->shapes);
  g_hash_table_unref (scene->shape_ids);
  g_array_unref (scene->switched);
  g_free (scene);
}

int
plug_plm_scene_mention (PlugPlmScene *scene, const char *guid)
{
  guint id = GPOINTER_TO_UINT (g_hash_table_lookup (scene->object_ids, guid));

  if (*guid == '\0')
    return PLUG_NONE;
  if (id == 0 && scene->objects->len == PLUG_MAX_NODES) {
    scene->is_overfull = TRUE;
    return PLUG_NONE;
  }
  if (id == 0) {
    Object object = { .rest = PLUG_TRANSFORM_IDENTITY, .rest_parent = PLUG_NONE };

    g_strlcpy (object.guid, guid, sizeof object.guid);
    add_object (scene, object);
    id = scene->objects->len;
  }

  /* Items are in no order of dependence, so an update can come before its object's creation. */
  Object *object = get_object (scene, id - 1);

  object->exists |= !object->is_mentioned;
  object->is_mentioned = TRUE;
  return (int) id - 1;
}

static gboolean
is_active (const Object *object)
{
  return object->exists && object->is_enabled;
}

static void
note_activity (PlugPlmScene *scene, int index)
{
  Object *object = get_object (scene, index);

  if (index < (int) scene->n_settled && !object->has_active && !is_active (object)) {
    object->has_active = TRUE;
    outdate (scene);
  }
}

void
plug_plm_scene_set_exists (PlugPlmScene *scene, int object, gboolean exists)
{
  Object *changed = get_object (scene, object);

  /* What is made and destroyed within one Frame is gone, whichever item comes first. */
  if (!exists)
    changed->destroyed_in = scene->n_frames + 1;
  changed->exists = changed->destroyed_in != scene->n_frames + 1;
  note_activity (scene, object);
}

void
plug_plm_scene_set_enabled (PlugPlmScene *scene, int object, gboolean is_enabled)
{
  get_object (scene, object)->is_enabled = is_enabled;
  note_activity (scene, object);
}

void
plug_plm_scene_set_name (PlugPlmScene *scene, int object, PlugCursor name)
{
  Object *named = get_object (scene, object);

  if (plug_cursor_left (&name) == 0 || (named->name != NULL && object < (int) scene->n_settled))
    return;
  g_free (named->name);
  named->name = g_strndup ((const char *) name.at, plug_cursor_left (&name));
  outdate (scene);
}

void
plug_plm_scene_set_parent (PlugPlmScene *scene, int object, int parent)
{
  Object *child = get_object (scene, object);

  child->parent = parent != object ? parent : PLUG_NONE;
  if (object < (int) scene->n_settled && !child->has_moving_parent &&
      child->parent != child->rest_parent) {
    child->has_moving_parent = TRUE;
    outdate (scene);
  }
}

void
plug_plm_scene_set_shape (PlugPlmScene *scene, int object, guint index, float weight)
{
  /* g_int64_hash() may use the low half alone, so the object goes into both. */
  guint64 key = (guint64) object << 32 | (guint32) (index + (guint) object * 1021);
  guint id = GPOINTER_TO_UINT (g_hash_table_lookup (scene->shape_ids, &key));
  Shape shape = { object, index, weight };

  if (id != 0) {
    g_array_index (scene->shapes, Shape, id - 1) = shape;
  } else if (scene->shapes->len < PLUG_MAX_VALUES) {
    /* With this many, sealing the header fails and names the limit. */
    g_array_append_val (scene->shapes, shape);
    g_hash_table_insert (
        scene->shape_ids, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (scene->shapes->len));
    outdate (scene);
  }
}

PlugTransform *
plug_plm_scene_get_local (PlugPlmScene *scene, int object)
{
  return &g_array_index (scene->locals, PlugTransform, object);
}

gboolean
plug_plm_scene_end_frame (PlugPlmScene *scene, GError **error)
{
  for (; scene->n_settled < scene->objects->len; scene->n_settled++) {
    Object *object = get_object (scene, scene->n_settled);

    object->rest = *plug_plm_scene_get_local (scene, (int) scene->n_settled);
    object->rest_parent = object->parent;
    object->has_active = scene->n_frames > 0 || !is_active (object);
  }
  scene->n_frames++;
  return !scene->is_overfull ||
      plug_fail (error, PLUG_ERROR_LIMIT, "the scene has more objects than the limit of 100,000");
}

/* A header's own hierarchy can have no cycle, though a frame's may. */
static void
cut_cycles (PlugPlmScene *scene)
{
  guint n_objects = scene->objects->len;
  g_autofree int *parents = g_new (int, n_objects + 1);
  g_autofree guint *order = g_new (guint, n_objects + 1);

  for (guint i = 0; i < n_objects; i++)
    parents[i] = get_object (scene, i)->rest_parent;
  plug_order_parents_first (parents, n_objects, order);
  for (guint i = 0; i < n_objects; i++) {
    Object *object = get_object (scene, i);

    object->has_moving_parent |= object->rest_parent != parents[i];
    object->rest_parent = parents[i];
  }
}

static void
add_nodes (const PlugPlmScene *scene, PlugHeader *header)
{
  for (guint i = 0; i < scene->objects->len; i++) {
    const Object *object = get_object (scene, i);
    PlugNode node = { .name = object->name, .id = object->guid, .rest = object->rest };

    plug_header_add_node_like (header, &node, object->rest_parent);
  }
  for (guint i = 0; i < scene->objects->len; i++) {
    for (PlugKind kind = PLUG_KIND_TRANSLATION; kind <= PLUG_KIND_SCALE; kind++)
      plug_header_add_motion (header, (int) i, kind);
  }
}

static void
add_values (PlugPlmScene *scene, PlugHeader *header)
{
  for (guint i = 0; i < scene->shapes->len; i++) {
    const Shape *shape = &g_array_index (scene->shapes, Shape, i);
    g_autofree char *name = g_strdup_printf (PLUG_UNITY_SHAPE_PREFIX "%u", shape->index);

    plug_header_add_value (header, name, PLUG_KIND_SCALAR, shape->object, 0);
  }

  g_array_set_size (scene->switched, 0);
  for (guint i = 0; i < scene->objects->len; i++) {
    const Object *object = get_object (scene, i);

    if (object->has_active)
      plug_header_add_value (header, "active", PLUG_KIND_DISCRETE, (int) i, 0);
    if (object->has_moving_parent)
      plug_header_add_value (
          header, "parent", PLUG_KIND_DISCRETE, (int) i, (float) object->rest_parent);
    if (object->has_active || object->has_moving_parent)
      g_array_append_val (scene->switched, i);
  }
}

PlugPlmSetup *
plug_plm_scene_get_setup (PlugPlmScene *scene, GError **error)
{
  if (scene->setup != NULL)
    return scene->setup;

  g_autoptr (PlugHeader) header = plug_header_new (PLUG_PLM_SCENE_NAME);

  plug_header_set_metadata (header, PLUG_PLM_SCENE_KEY, "1");
  plug_header_set_metadata (header, PLUG_KEY_SPARSE_UPDATES, "1");
  cut_cycles (scene);
  add_nodes (scene, header);
  add_values (scene, header);
  if (plug_header_seal (header, error))
    scene->setup = plug_plm_setup_new (PLUG_PLM_RAW, header);
  return scene->setup;
}

GBytes *
plug_plm_scene_dup_frame (const PlugPlmScene *scene)
{
  guint n_values = scene->setup->header->n_values;
  float *frame = g_new (float, n_values + 1);
  float *out = frame + scene->locals->len * POSE_WIDTH;

  if (scene->locals->len > 0)
    memcpy (frame, scene->locals->data, scene->locals->len * sizeof (PlugTransform));
  for (guint i = 0; i < scene->shapes->len; i++)
    *out++ = g_array_index (scene->shapes, Shape, i).weight;
  for (guint i = 0; i < scene->switched->len; i++) {
    const Object *object = get_object (scene, g_array_index (scene->switched, guint, i));

    if (object->has_active)
      *out++ = is_active (object) ? 1 : 0;
    if (object->has_moving_parent)
      *out++ = (float) object->parent;
  }
  return g_bytes_new_take (frame, n_values * sizeof (float));
}

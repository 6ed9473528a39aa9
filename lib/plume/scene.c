#include "plume/scene.h"
#include "plm/sample.h"

#include "base/containers.h"
#include "base/error.h"
#include "base/limits.h"
#include "codec/curves.h"
#include "model/pose.h"

#define POSE_WIDTH (sizeof (PlugTransform) / sizeof (float))

/* An object's state has a bit for each of these fields of a TransformUpdate, and for its flag. */
#define STATE_ENABLED 1U
#define STATE_ALL \
  (STATE_ENABLED | 1U << PLUG_UNITY_PARENT | 1U << PLUG_UNITY_POSITION | \
      1U << PLUG_UNITY_ROTATION | 1U << PLUG_UNITY_SCALE)

typedef struct {
  PlugUnityGuid guid;
  char *name; /* the first that it was given, or NULL */

  /* Its state at the end of the Frame that first mentioned it. */
  PlugTransform rest;
  int rest_parent;
  gboolean has_moving_parent;
  gboolean has_active;

  int parent;
  gboolean is_mentioned;
  gboolean exists;
  gboolean is_enabled;
  guint64 destroyed_in; /* 1 + the Frame, or 0 */

  guint unknown; /* the state that a lost Frame may have changed */
  guint n_unknown_shapes;
  gboolean is_untracked;
} Object;

typedef struct {
  int object;
  guint index;
  float weight;
  gboolean is_set;
  gboolean is_unknown;
} Shape;

/* A frame is every object's pose, then the shapes, then what @with_flags lists. */
struct _PlugPlumeScene {
  GArray *objects;
  GArray *locals;         /* of PlugTransform, by object */
  GHashTable *object_ids; /* 1 + the index, by GUID */
  guint n_old;            /* how many objects are from earlier Frames */
  GArray *shapes;
  GHashTable *shape_ids; /* 1 + the index, by object and shape index */
  guint64 n_frames;
  gboolean is_overfull;
  gboolean has_given_frame;
  gboolean has_loss;
  gboolean is_waiting;
  gboolean has_untracked;

  PlugSetup *setup;   /* NULL if it is out of date */
  GArray *with_flags; /* the objects that have an `active` or `parent` property */
};

static Object *
get_object (const PlugPlumeScene *scene, guint index)
{
  return &g_array_index (scene->objects, Object, index);
}

static void
clear_object (gpointer object)
{
  g_free (((Object *) object)->name);
}

static void
invalidate_setup (PlugPlumeScene *scene)
{
  g_clear_pointer (&scene->setup, plug_setup_unref);
}

/* Takes the name of @object. */
static void
add_object (PlugPlumeScene *scene, Object object)
{
  object.parent = object.rest_parent;
  object.is_mentioned = object.exists = FALSE;
  object.is_enabled = TRUE;
  object.destroyed_in = 0;
  object.unknown = object.n_unknown_shapes = 0;
  object.is_untracked = FALSE;
  g_array_append_val (scene->objects, object);
  g_array_append_val (scene->locals, object.rest);
  g_hash_table_insert (
      scene->object_ids, g_strdup (object.guid), GUINT_TO_POINTER (scene->objects->len));
  invalidate_setup (scene);
}

static void
copy_objects (PlugPlumeScene *scene, const PlugPlumeScene *earlier)
{
  for (guint i = 0; i < earlier->objects->len; i++) {
    Object object = *get_object (earlier, i);

    object.name = g_strdup (object.name);
    add_object (scene, object);
  }
  PLUG_FOR_ELEMENTS (const Shape, shape, earlier->shapes)
    plug_plume_scene_set_shape (scene, shape->object, shape->index, 0);
  PLUG_FOR_ELEMENTS (Shape, shape, scene->shapes)
    shape->is_set = FALSE;
  scene->n_old = earlier->n_old;
  scene->has_untracked = earlier->has_untracked;
  g_array_append_vals (scene->with_flags, earlier->with_flags->data, earlier->with_flags->len);
  if (earlier->setup != NULL)
    scene->setup = plug_setup_ref (earlier->setup);
}

PlugPlumeScene *
plug_plume_scene_new (const PlugPlumeScene *earlier)
{
  PlugPlumeScene *scene = g_new0 (PlugPlumeScene, 1);

  scene->objects = plug_array_new (sizeof (Object), clear_object);
  scene->locals = g_array_new (FALSE, FALSE, sizeof (PlugTransform));
  scene->object_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  scene->shapes = g_array_new (FALSE, FALSE, sizeof (Shape));
  scene->shape_ids = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  scene->with_flags = g_array_new (FALSE, FALSE, sizeof (guint));
  if (earlier != NULL)
    copy_objects (scene, earlier);
  return scene;
}

void
plug_plume_scene_free (PlugPlumeScene *scene)
{
  invalidate_setup (scene);
  g_array_unref (scene->objects);
  g_array_unref (scene->locals);
  g_hash_table_unref (scene->object_ids);
  g_array_unref (scene->shapes);
  g_hash_table_unref (scene->shape_ids);
  g_array_unref (scene->with_flags);
  g_free (scene);
}

int
plug_plume_scene_mention (PlugPlumeScene *scene, const char *guid)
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
  if (!object->is_mentioned && scene->has_loss)
    object->unknown = STATE_ALL;
  object->is_mentioned = TRUE;
  return (int) id - 1;
}

static gboolean
is_active (const Object *object)
{
  return object->exists && object->is_enabled && !object->is_untracked;
}

/* Gives the object an `active` property. A new one gets it when its Frame ends. */
static void
note_inactive (PlugPlumeScene *scene, int index)
{
  Object *object = get_object (scene, index);

  if (index < (int) scene->n_old && !object->has_active) {
    object->has_active = TRUE;
    invalidate_setup (scene);
  }
}

void
plug_plume_scene_set_exists (PlugPlumeScene *scene, int object, gboolean exists)
{
  Object *changed = get_object (scene, object);

  /* An object created and destroyed in one Frame is gone, whichever item comes first. */
  if (!exists)
    changed->destroyed_in = scene->n_frames + 1;
  changed->exists = changed->destroyed_in != scene->n_frames + 1;
  if (exists)
    changed->unknown = 0;
  else
    note_inactive (scene, object);
}

void
plug_plume_scene_set_enabled (PlugPlumeScene *scene, int object, gboolean is_enabled)
{
  get_object (scene, object)->is_enabled = is_enabled;
  get_object (scene, object)->unknown &= ~STATE_ENABLED;
  if (!is_enabled)
    note_inactive (scene, object);
}

void
plug_plume_scene_set_name (PlugPlumeScene *scene, int object, PlugCursor name)
{
  Object *named = get_object (scene, object);

  if (plug_cursor_left (&name) == 0 || (named->name != NULL && object < (int) scene->n_old))
    return;
  g_free (named->name);
  named->name = g_strndup ((const char *) name.at, plug_cursor_left (&name));
  invalidate_setup (scene);
}

void
plug_plume_scene_set_parent (PlugPlumeScene *scene, int object, int parent)
{
  Object *child = get_object (scene, object);

  child->parent = parent != object ? parent : PLUG_NONE;
  child->unknown &= ~(1U << PLUG_UNITY_PARENT);
  if (object < (int) scene->n_old && !child->has_moving_parent &&
      child->parent != child->rest_parent) {
    child->has_moving_parent = TRUE;
    invalidate_setup (scene);
  }
}

void
plug_plume_scene_set_shape (PlugPlumeScene *scene, int object, guint index, float weight)
{
  /* g_int64_hash() may use the low half alone, so the object goes into both. */
  guint64 key = (guint64) object << 32 | (guint32) (index + (guint) object * 1021);
  guint id = GPOINTER_TO_UINT (g_hash_table_lookup (scene->shape_ids, &key));
  Shape shape = { object, index, weight, TRUE, FALSE };

  if (id != 0) {
    if (g_array_index (scene->shapes, Shape, id - 1).is_unknown)
      get_object (scene, object)->n_unknown_shapes--;
    g_array_index (scene->shapes, Shape, id - 1) = shape;
  } else if (scene->shapes->len < PLUG_MAX_VALUES) {
    /* At the limit, sealing the header fails and reports it. */
    g_array_append_val (scene->shapes, shape);
    g_hash_table_insert (
        scene->shape_ids, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (scene->shapes->len));
    invalidate_setup (scene);
  }
}

PlugTransform *
plug_plume_scene_edit_local (PlugPlumeScene *scene, int object, guint parts)
{
  if (scene->has_loss)
    get_object (scene, object)->unknown &= ~parts;
  return &g_array_index (scene->locals, PlugTransform, object);
}

void
plug_plume_scene_forget (PlugPlumeScene *scene)
{
  scene->has_loss = TRUE;
  PLUG_FOR_ELEMENTS (Object, object, scene->objects) {
    object->unknown = STATE_ALL;
    object->n_unknown_shapes = 0;
  }
  PLUG_FOR_ELEMENTS (Shape, shape, scene->shapes) {
    shape->is_unknown = shape->is_set;
    get_object (scene, shape->object)->n_unknown_shapes += shape->is_set ? 1 : 0;
  }
}

/* Returns whether any object is tracked. */
static gboolean
find_untracked (PlugPlumeScene *scene)
{
  guint n_objects = scene->objects->len;
  g_autofree int *parents = g_new (int, n_objects + 1);
  g_autofree guint *order = g_new (guint, n_objects + 1);
  gboolean has_tracked = FALSE;

  for (guint i = 0; i < n_objects; i++)
    parents[i] = get_object (scene, i)->parent;
  plug_order_parents_first (parents, n_objects, order);
  for (guint i = 0; i < n_objects; i++) {
    Object *object = get_object (scene, order[i]);
    int parent = parents[order[i]];

    object->is_untracked = object->unknown != 0 || object->n_unknown_shapes > 0 ||
        (parent != PLUG_NONE && get_object (scene, parent)->is_untracked);
    has_tracked |= object->is_mentioned && !object->is_untracked;
  }
  return has_tracked;
}

/* Adds to the header what it needs to show the untracked objects. */
static void
note_untracked (PlugPlumeScene *scene)
{
  for (guint i = 0; i < scene->objects->len; i++) {
    const Object *object = get_object (scene, i);

    if (!object->is_untracked || !object->exists || !object->is_enabled)
      continue;
    note_inactive (scene, (int) i);
    if (!scene->has_untracked)
      invalidate_setup (scene);
    scene->has_untracked = TRUE;
  }
}

static void
settle_new_objects (PlugPlumeScene *scene)
{
  for (; scene->n_old < scene->objects->len; scene->n_old++) {
    Object *object = get_object (scene, scene->n_old);

    object->rest = g_array_index (scene->locals, PlugTransform, scene->n_old);
    object->rest_parent = object->parent;
    object->has_active = scene->has_given_frame || !is_active (object);
    invalidate_setup (scene);
  }
}

gboolean
plug_plume_scene_is_waiting (const PlugPlumeScene *scene)
{
  return scene->is_waiting;
}

gboolean
plug_plume_scene_end_frame (PlugPlumeScene *scene, gboolean will_repeat, GError **error)
{
  scene->is_waiting = scene->has_loss && !find_untracked (scene) && will_repeat;
  if (!scene->is_waiting) {
    if (scene->has_loss)
      note_untracked (scene);
    settle_new_objects (scene);
    scene->has_given_frame = TRUE;
  }
  scene->n_frames++;
  return !scene->is_overfull ||
      plug_fail (error, PLUG_ERROR_LIMIT, "the scene has more objects than the limit of 100,000");
}

/* A frame's parents may form a cycle, but a header's may not. */
static void
cut_cycles (PlugPlumeScene *scene)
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
add_nodes (const PlugPlumeScene *scene, PlugHeader *header)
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
add_values (PlugPlumeScene *scene, PlugHeader *header)
{
  PLUG_FOR_ELEMENTS (const Shape, shape, scene->shapes) {
    g_autofree char *name = g_strdup_printf (PLUG_UNITY_SHAPE_PREFIX "%u", shape->index);

    plug_header_add_value (header, name, PLUG_KIND_SCALAR, shape->object, 0);
  }

  g_array_set_size (scene->with_flags, 0);
  for (guint i = 0; i < scene->objects->len; i++) {
    const Object *object = get_object (scene, i);

    if (object->has_active)
      plug_header_add_value (header, "active", PLUG_KIND_DISCRETE, (int) i, 0);
    if (object->has_moving_parent)
      plug_header_add_value (
          header, "parent", PLUG_KIND_DISCRETE, (int) i, (float) object->rest_parent);
    if (object->has_active || object->has_moving_parent)
      g_array_append_val (scene->with_flags, i);
  }
}

PlugSetup *
plug_plume_scene_get_setup (PlugPlumeScene *scene, GError **error)
{
  if (scene->setup != NULL)
    return scene->setup;

  g_autoptr (PlugHeader) header = plug_header_new (PLUG_PLM_SCENE_NAME);

  plug_header_set_metadata (header, PLUG_PLM_SCENE_KEY, "1");
  plug_header_set_metadata (header, PLUG_KEY_SPARSE_UPDATES, "1");
  if (scene->has_untracked)
    plug_header_set_metadata (header, PLUG_UNITY_UNTRACKED_KEY, "1");
  cut_cycles (scene);
  add_nodes (scene, header);
  add_values (scene, header);
  if (plug_header_seal (header, error))
    scene->setup = plug_setup_new (PLUG_ENCODING_RAW, header);
  return scene->setup;
}

GBytes *
plug_plume_scene_dup_frame (const PlugPlumeScene *scene)
{
  guint n_values = scene->setup->header->n_values;
  float *frame = g_new (float, n_values + 1);
  float *out = frame + scene->locals->len * POSE_WIDTH;

  if (scene->locals->len > 0)
    memcpy (frame, scene->locals->data, scene->locals->len * sizeof (PlugTransform));
  for (guint i = 0; i < scene->shapes->len; i++)
    *out++ = g_array_index (scene->shapes, Shape, i).weight;
  for (guint i = 0; i < scene->with_flags->len; i++) {
    const Object *object = get_object (scene, g_array_index (scene->with_flags, guint, i));

    if (object->has_active)
      *out++ = is_active (object) ? 1 : 0;
    if (object->has_moving_parent)
      *out++ = (float) object->parent;
  }
  return g_bytes_new_take (frame, n_values * sizeof (float));
}

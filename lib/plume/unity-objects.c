#include "plume/unity-objects.h"

#include "base/containers.h"
#include "base/units.h"
#include "model/frame.h"
#include "plm/scene-hooks.h"

/* PLUME gives its own prefix to these few types. */
#define TRANSFORM_URL(name) "fr.liris.plume/plume.sample.unity.Transform" name
#define URL(name) "type.googleapis.com/plume.sample.unity." name

#define NO_GUID "00000000000000000000000000000000"
#define SCENE_GUID "706c7567000040008000000000000001"
#define SCENE_NAME "Plug"

/* The whole state is repeated at each multiple of the short period, provided that the changes since
 * the last time took this many times its size. Otherwise it waits for the long period. */
#define SHORT_REPEAT_PERIOD ((guint64) PLUG_SECOND)
#define LONG_REPEAT_PERIOD ((guint64) 10 * PLUG_SECOND)
#define MIN_CHANGES_PER_REPEAT 8

typedef struct {
  guint index;
  guint offset; /* in a frame */
  gboolean is_written;
  float written;
} Shape;

struct _PlugUnityObject {
  PlugUnityGuid guid;
  GByteArray *component;     /* the ComponentIdentifier of its transform */
  GByteArray *renderer;      /* that of its blend shapes; empty until one is written */
  GHashTable *shape_numbers; /* by label, so that they outlast a header; or NULL */

  /* Under the current header. Values that belong to no node share an object with no node. */
  gboolean is_present;
  int node;
  GArray *shapes; /* or NULL */

  /* What has been written so far. */
  gboolean is_created;
  gboolean is_active;
  gboolean is_destroyed;
  guint n_repeats; /* as in PlugUnityObjects, when its whole state was last written */
  PlugUnityObject *parent;
  PlugTransform local;
};

struct _PlugUnityObjects {
  GHashTable *by_guid; /* by GUID */
  PlugHeader *header;
  GBytes *frame;
  GPtrArray *present; /* by node, and then the one for values of no node, if there are any */
  GPtrArray *previous;
  gboolean has_templates;
  gboolean is_in_gap;

  guint64 time; /* of the last frame */
  guint n_repeats;
  gsize whole_size;   /* of the items that last gave the whole state, or 0 if they are due */
  gsize changes_size; /* of the items since then */
};

static void
free_object (gpointer data)
{
  PlugUnityObject *object = data;

  g_byte_array_unref (object->component);
  g_byte_array_unref (object->renderer);
  g_clear_pointer (&object->shape_numbers, g_hash_table_unref);
  g_clear_pointer (&object->shapes, g_array_unref);
  g_free (object);
}

PlugUnityObjects *
plug_unity_objects_new (void)
{
  PlugUnityObjects *objects = g_new0 (PlugUnityObjects, 1);

  objects->by_guid = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_object);
  objects->present = g_ptr_array_new ();
  objects->previous = g_ptr_array_new ();
  return objects;
}

void
plug_unity_objects_free (PlugUnityObjects *objects)
{
  g_hash_table_unref (objects->by_guid);
  g_clear_pointer (&objects->header, plug_header_unref);
  g_bytes_unref (objects->frame);
  g_ptr_array_unref (objects->present);
  g_ptr_array_unref (objects->previous);
  g_free (objects);
}

/* The same names give the same GUIDs in every file. */
static char *
derive_guid (const char *role, const char *first, const char *second)
{
  g_autofree char *text = g_strjoin ("\n", role, first, second, NULL);

  return g_compute_checksum_for_string (G_CHECKSUM_MD5, text, -1);
}

static void
put_component (GByteArray *out, const char *guid, const char *object_guid, const char *scene_guid)
{
  plug_put_string (out, PLUG_UNITY_GUID, guid);

  guint mark = plug_begin_field (out, PLUG_UNITY_COMPONENT_OBJECT);

  plug_put_string (out, PLUG_UNITY_GUID, object_guid);
  plug_put_string (out, PLUG_UNITY_OBJECT_TRANSFORM, guid);

  guint scene = plug_begin_field (out, PLUG_UNITY_OBJECT_SCENE);

  plug_put_string (out, PLUG_UNITY_GUID, scene_guid);
  if (!g_str_equal (scene_guid, NO_GUID))
    plug_put_string (out, PLUG_UNITY_SCENE_NAME, SCENE_NAME);
  plug_end_field (out, scene);
  plug_end_field (out, mark);
}

static PlugUnityObject *
ensure_object (PlugUnityObjects *objects, const char *guid)
{
  PlugUnityObject *object = g_hash_table_lookup (objects->by_guid, guid);

  if (object != NULL)
    return object;

  g_autofree char *object_guid = derive_guid ("object", guid, NULL);

  object = g_new0 (PlugUnityObject, 1);
  g_strlcpy (object->guid, guid, sizeof object->guid);
  object->component = g_byte_array_new ();
  object->renderer = g_byte_array_new ();
  put_component (object->component, guid, object_guid, SCENE_GUID);
  object->node = PLUG_NONE;
  object->is_active = TRUE;
  object->local = (PlugTransform) PLUG_TRANSFORM_IDENTITY;
  g_hash_table_insert (objects->by_guid, object->guid, object);
  return object;
}

static void
add_present (PlugUnityObjects *objects, int index)
{
  const PlugHeader *header = objects->header;
  const PlugNode *node = index != PLUG_NONE ? &header->nodes[index] : NULL;
  const char *identity = node == NULL ? NULL : node->id != NULL ? node->id : node->label;
  PlugUnityGuid guid;
  gboolean has_own = node != NULL && node->id != NULL && plug_plm_header_is_scene (header) &&
      plug_unity_parse_guid (plug_cursor (node->id, strlen (node->id)), guid);
  g_autofree char *derived = has_own ? NULL : derive_guid ("transform", header->name, identity);
  PlugUnityObject *object = ensure_object (objects, has_own ? guid : derived);

  object->is_present = TRUE;
  object->node = index;
  g_ptr_array_add (objects->present, object);
}

gboolean
plug_unity_objects_loses_names (const PlugHeader *header)
{
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_header_has_own_name (header, (int) i) && !plug_plm_header_is_scene (header))
      return TRUE;
  }
  return FALSE;
}

static guint
number_shape (PlugUnityObject *object, const PlugHeader *header, guint index)
{
  const char *name = header->properties[index].name;
  gpointer number;

  if (plug_plm_header_is_scene (header) && g_str_has_prefix (name, PLUG_UNITY_SHAPE_PREFIX))
    return g_ascii_strtoull (name + strlen (PLUG_UNITY_SHAPE_PREFIX), NULL, 10);
  if (object->shape_numbers == NULL)
    object->shape_numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  char *label = plug_header_dup_property_name (header, (int) index);

  if (!g_hash_table_lookup_extended (object->shape_numbers, label, NULL, &number))
    number = GUINT_TO_POINTER (g_hash_table_size (object->shape_numbers));
  g_hash_table_insert (object->shape_numbers, label, number);
  return GPOINTER_TO_UINT (number);
}

static void
add_shape (PlugUnityObjects *objects, guint index)
{
  const PlugProperty *property = &objects->header->properties[index];
  guint place = property->node != PLUG_NONE ? (guint) property->node : objects->header->n_nodes;

  if (place == objects->present->len)
    add_present (objects, PLUG_NONE);

  PlugUnityObject *object = objects->present->pdata[place];

  if (object->shapes == NULL)
    object->shapes = g_array_new (FALSE, FALSE, sizeof (Shape));

  Shape shape = { .index = number_shape (object, objects->header, index),
    .offset = property->offset };

  g_array_append_val (object->shapes, shape);
}

void
plug_unity_objects_set_frame (PlugUnityObjects *objects, PlugHeader *header, GBytes *values)
{
  g_bytes_unref (objects->frame);
  objects->frame = g_bytes_ref (values);
  objects->is_in_gap = FALSE;
  if (header == objects->header)
    return;

  PLUG_FOR_POINTERS (PlugUnityObject, object, objects->present) {
    object->is_present = FALSE;
    object->node = PLUG_NONE;
    g_clear_pointer (&object->shapes, g_array_unref);
  }
  g_ptr_array_unref (objects->previous);
  objects->previous = objects->present;
  objects->present = g_ptr_array_new ();
  g_clear_pointer (&objects->header, plug_header_unref);
  objects->header = plug_header_ref (header);

  for (guint i = 0; i < header->n_nodes; i++)
    add_present (objects, (int) i);
  for (guint i = 0; i < header->n_properties; i++) {
    if (plug_header_has_own_name (header, (int) i))
      add_shape (objects, i);
  }
}

void
plug_unity_objects_set_gap (PlugUnityObjects *objects)
{
  objects->is_in_gap = TRUE;
}

void
plug_unity_objects_repeat_if_due (PlugUnityObjects *objects, guint64 time)
{
  guint64 period = objects->changes_size / MIN_CHANGES_PER_REPEAT >= objects->whole_size
      ? SHORT_REPEAT_PERIOD
      : LONG_REPEAT_PERIOD;

  if (time / period != objects->time / period) {
    objects->n_repeats++;
    objects->whole_size = objects->changes_size = 0;
  }
  objects->time = time;
}

static const float *
get_values (const PlugUnityObjects *objects)
{
  return g_bytes_get_data (objects->frame, NULL);
}

static PlugTransform
get_local (const PlugUnityObjects *objects, const PlugUnityObject *object)
{
  if (object->node == PLUG_NONE)
    return (PlugTransform) PLUG_TRANSFORM_IDENTITY;
  return plug_frame_get_local (objects->header, get_values (objects), object->node);
}

typedef struct {
  guint any;
  guint value;
} ItemMarks;

static ItemMarks
begin_item (GByteArray *out, const char *url, PlugCursor subject)
{
  ItemMarks marks;

  marks.any = plug_begin_field (out, PLUG_UNITY_FRAME_ITEM);
  plug_put_string (out, PLUG_UNITY_ANY_URL, url);
  marks.value = plug_begin_field (out, PLUG_UNITY_ANY_VALUE);
  plug_put_bytes (out, PLUG_UNITY_SUBJECT, subject);
  return marks;
}

static void
end_item (GByteArray *out, ItemMarks marks)
{
  plug_end_field (out, marks.value);
  plug_end_field (out, marks.any);
}

static PlugCursor
get_object_id (const PlugUnityObject *object)
{
  return plug_find_field (plug_cursor_from_array (object->component), PLUG_UNITY_COMPONENT_OBJECT);
}

static void
put_activity (PlugUnityObject *object, const char *name, gboolean is_active, GByteArray *out)
{
  g_autoptr (GByteArray) id = g_byte_array_new ();
  PlugCursor stored = get_object_id (object);
  PlugUnityGuid transform;

  g_byte_array_append (id, stored.at, plug_cursor_left (&stored));
  /* PLUME's prototypes name the wrong transform here, which would make this about another node. */
  plug_unity_parse_guid (plug_find_field (stored, PLUG_UNITY_OBJECT_TRANSFORM), transform);
  if (!g_str_equal (transform, object->guid)) {
    g_byte_array_set_size (id, 0);
    plug_put_fields_except (id, stored, PLUG_UNITY_OBJECT_TRANSFORM, PLUG_UNITY_OBJECT_TRANSFORM);
    plug_put_string (id, PLUG_UNITY_OBJECT_TRANSFORM, object->guid);
  }

  ItemMarks marks = begin_item (out, URL ("GameObjectUpdate"), plug_cursor_from_array (id));

  if (name != NULL)
    plug_put_string (out, PLUG_UNITY_OBJECT_NAME, name);
  plug_put_varint (out, PLUG_UNITY_OBJECT_ACTIVE, is_active != FALSE);
  end_item (out, marks);
  object->is_active = is_active;
}

static void
put_parent (const PlugUnityObject *parent, GByteArray *out)
{
  guint mark = plug_begin_field (out, PLUG_UNITY_PARENT);

  /* PLUME-Python skips an update whose parent is an empty message. */
  if (parent == NULL)
    put_component (out, NO_GUID, NO_GUID, NO_GUID);
  else
    g_byte_array_append (out, parent->component->data, parent->component->len);
  plug_end_field (out, mark);
}

static void
put_transform (
    PlugUnityObjects *objects, PlugUnityObject *object, gboolean is_repeat, GByteArray *out)
{
  PlugTransform local = get_local (objects, object);
  int parent_node = object->node != PLUG_NONE
      ? plug_frame_get_parent (objects->header, get_values (objects), object->node)
      : PLUG_NONE;
  PlugUnityObject *parent = parent_node != PLUG_NONE ? objects->present->pdata[parent_node] : NULL;
  guint parts = 0;

  for (guint part = PLUG_UNITY_POSITION; part <= PLUG_UNITY_SCALE; part++) {
    if (!object->is_created || is_repeat ||
        memcmp (plug_unity_pose_part (&local, part), plug_unity_pose_part (&object->local, part),
            plug_kind_width (plug_unity_pose_kind (part)) * sizeof (float)) != 0)
      parts |= 1U << part;
  }
  if (parts == 0 && parent == object->parent)
    return;

  ItemMarks marks =
      begin_item (out, TRANSFORM_URL ("Update"), plug_cursor_from_array (object->component));

  if (parent != object->parent || is_repeat)
    put_parent (parent, out);
  for (guint part = PLUG_UNITY_POSITION; part <= PLUG_UNITY_SCALE; part++) {
    if (parts & 1U << part)
      plug_unity_put_pose (out, part, local);
  }
  end_item (out, marks);
  object->parent = parent;
  object->local = local;
}

static void
put_shapes (PlugUnityObjects *objects, PlugUnityObject *object, gboolean is_repeat, GByteArray *out)
{
  g_autoptr (GByteArray) list = g_byte_array_new ();

  PLUG_FOR_ELEMENTS (Shape, shape, object->shapes) {
    float weight = get_values (objects)[shape->offset];

    if (shape->is_written && !is_repeat &&
        plug_float_to_bits (weight) == plug_float_to_bits (shape->written))
      continue;

    guint mark = plug_begin_field (list, PLUG_UNITY_LIST_WEIGHT);

    plug_put_nonzero (list, PLUG_UNITY_WEIGHT_INDEX, shape->index);
    plug_put_float (list, PLUG_UNITY_WEIGHT_VALUE, weight);
    plug_end_field (list, mark);
    shape->is_written = TRUE;
    shape->written = weight;
  }
  if (list->len == 0)
    return;

  GByteArray *renderer = object->renderer;

  if (renderer->len == 0) {
    g_autofree char *guid = derive_guid ("renderer", object->guid, NULL);

    plug_put_string (renderer, PLUG_UNITY_GUID, guid);
    plug_put_bytes (renderer, PLUG_UNITY_COMPONENT_OBJECT, get_object_id (object));
    end_item (out,
        begin_item (out, URL ("SkinnedMeshRendererCreate"), plug_cursor_from_array (renderer)));
  }

  ItemMarks marks =
      begin_item (out, URL ("SkinnedMeshRendererUpdate"), plug_cursor_from_array (renderer));

  plug_put_bytes (out, PLUG_UNITY_WEIGHT_LIST, plug_cursor_from_array (list));
  end_item (out, marks);
}

static void
put_object (
    PlugUnityObjects *objects, PlugUnityObject *object, gboolean is_described, GByteArray *out)
{
  const PlugHeader *header = objects->header;
  gboolean has_node = object->node != PLUG_NONE;
  gboolean is_active = !objects->is_in_gap &&
      (!has_node || plug_frame_is_active (header, get_values (objects), object->node));
  gboolean is_repeat = object->is_created && object->n_repeats != objects->n_repeats;

  /* Any item about a destroyed object would create it again. */
  if (object->is_destroyed && !is_active)
    return;
  object->is_destroyed = FALSE;
  /* A later SceneFrame may create it, under its original identifier. */
  if (!object->is_created && (is_described || (!is_active && objects->has_templates)))
    return;
  if (!object->is_created) {
    end_item (out, begin_item (out, URL ("GameObjectCreate"), get_object_id (object)));
    end_item (out,
        begin_item (out, TRANSFORM_URL ("Create"), plug_cursor_from_array (object->component)));
  }
  if (!object->is_created || is_repeat)
    put_activity (
        object, has_node ? header->nodes[object->node].name : header->name, is_active, out);
  else if (is_active != object->is_active)
    put_activity (object, NULL, is_active, out);
  put_transform (objects, object, is_repeat, out);
  if (object->shapes != NULL && !(is_described && object->renderer->len == 0))
    put_shapes (objects, object, is_repeat, out);
  object->n_repeats = objects->n_repeats;
  object->is_created = TRUE;
}

void
plug_unity_objects_put_changes (PlugUnityObjects *objects, gboolean is_described, GByteArray *out)
{
  guint held = out->len;

  PLUG_FOR_POINTERS (PlugUnityObject, object, objects->previous) {
    if (!object->is_present && object->is_created && object->is_active)
      put_activity (object, NULL, FALSE, out);
  }
  g_ptr_array_set_size (objects->previous, 0);

  for (guint i = 0; i < objects->present->len; i++) {
    guint place = i < objects->header->n_nodes ? objects->header->order[i] : i;

    put_object (objects, objects->present->pdata[place], is_described, out);
  }
  if (objects->whole_size == 0)
    objects->whole_size = out->len - held;
  else
    objects->changes_size += out->len - held;
}

void
plug_unity_objects_note_item (PlugUnityObjects *objects, PlugCursor any)
{
  PlugUnityKind kind = plug_unity_kind (plug_find_field (any, PLUG_UNITY_ANY_URL));
  PlugCursor item = plug_find_field (any, PLUG_UNITY_ANY_VALUE);
  PlugUnityGuid guid;
  PlugField field;

  if (kind == PLUG_UNITY_OTHER || !plug_unity_find_transform (kind, item, guid))
    return;

  PlugUnityObject *object = ensure_object (objects, guid);

  if (kind == PLUG_UNITY_OBJECT_DESTROY || kind == PLUG_UNITY_TRANSFORM_DESTROY)
    object->is_destroyed = TRUE;
  while (kind == PLUG_UNITY_OBJECT_UPDATE && plug_cursor_field (&item, &field)) {
    if (plug_field_is (&field, PLUG_UNITY_OBJECT_ACTIVE, PLUG_WIRE_VARINT))
      object->is_active = field.varint != 0;
  }
}

static void
set_identifier (GByteArray *identifier, PlugCursor bytes)
{
  g_byte_array_set_size (identifier, 0);
  g_byte_array_append (identifier, bytes.at, plug_cursor_left (&bytes));
}

PlugUnityObject *
plug_unity_objects_adopt (PlugUnityObjects *objects, PlugUnityKind kind, PlugCursor template)
{
  PlugUnityGuid guid;

  if (!plug_unity_find_transform (kind, template, guid))
    return NULL;

  PlugUnityObject *object = ensure_object (objects, guid);
  PlugCursor component = plug_find_field (template, PLUG_UNITY_SUBJECT);

  objects->has_templates = TRUE;
  set_identifier (
      kind == PLUG_UNITY_TRANSFORM_UPDATE ? object->component : object->renderer, component);
  /* A parent may have no template of its own. */
  if (kind == PLUG_UNITY_TRANSFORM_UPDATE && plug_unity_find_parent (template, guid) &&
      *guid != '\0' && !ensure_object (objects, guid)->is_created)
    set_identifier (
        ensure_object (objects, guid)->component, plug_find_field (template, PLUG_UNITY_PARENT));
  return object;
}

gboolean
plug_unity_object_has_pose (const PlugUnityObject *object)
{
  return object->node != PLUG_NONE;
}

typedef struct {
  const PlugUnityObjects *objects;
  GArray *shapes;
  guint next; /* where to look first */
} Weights;

static float
fill_weight (guint index, float weight, gpointer user_data)
{
  Weights *weights = user_data;

  for (guint i = 0; weights->shapes != NULL && i < weights->shapes->len; i++) {
    Shape *shape = &g_array_index (weights->shapes, Shape, weights->next++ % weights->shapes->len);

    if (shape->index == index) {
      shape->is_written = TRUE;
      return shape->written = get_values (weights->objects)[shape->offset];
    }
  }
  return 0;
}

void
plug_unity_objects_fill (PlugUnityObjects *objects, PlugUnityObject *object, PlugUnityKind kind,
    PlugCursor template, gboolean is_known, GByteArray *out)
{
  if (kind != PLUG_UNITY_TRANSFORM_UPDATE) {
    Weights weights = { objects, object->shapes, 0 };

    plug_unity_map_weights (kind, template, fill_weight, &weights, out);
    return;
  }

  PlugTransform local = get_local (objects, object);
  PlugUnityGuid parent;
  PlugField field;

  object->is_created |= is_known;
  if (plug_unity_find_parent (template, parent))
    object->parent = *parent != '\0' ? ensure_object (objects, parent) : NULL;
  /* A parent may have no items of its own. */
  if (object->parent != NULL)
    object->parent->is_created |= is_known;
  for (const guint8 *start = template.at; plug_cursor_field (&template, &field);
       start = template.at) {
    if (plug_unity_is_pose (&field)) {
      plug_unity_put_pose (out, field.number, local);
      memcpy (plug_unity_pose_part (&object->local, field.number),
          plug_unity_pose_part (&local, field.number),
          plug_kind_width (plug_unity_pose_kind (field.number)) * sizeof (float));
    } else {
      g_byte_array_append (out, start, template.at - start);
    }
  }
}

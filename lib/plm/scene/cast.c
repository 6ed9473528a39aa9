#include "plm/scene/cast.h"

#include "model/frame.h"
#include "plm/sample.h"

/* PLUME gives its own prefix to these few types. */
#define TRANSFORM_URL(name) "fr.liris.plume/plume.sample.unity.Transform" name
#define URL(name) "type.googleapis.com/plume.sample.unity." name

#define NO_GUID "00000000000000000000000000000000"
#define SCENE_GUID "706c7567000040008000000000000001"
#define SCENE_NAME "Plug"

enum {
  SCENE_FIELD_NAME = 2
};

typedef struct {
  guint index;
  guint offset; /* in a frame */
  gboolean is_written;
  float written;
} Shape;

struct _PlugPlmActor {
  PlugUnityGuid guid;
  GByteArray *component;     /* the ComponentIdentifier of its transform */
  GHashTable *shape_numbers; /* by label, so that they outlast a header; or NULL */

  /* Under the current header. The actor for values of no node has no node either. */
  gboolean is_present;
  int node;
  GArray *shapes; /* or NULL */

  /* What a reader has been told. */
  gboolean is_announced;
  gboolean has_renderer;
  gboolean is_active;
  PlugPlmActor *parent;
  PlugTransform local;
};

struct _PlugPlmCast {
  GHashTable *actors; /* by GUID */
  PlugHeader *header;
  GBytes *frame;
  GPtrArray *present; /* by node, and then the one for values of no node, if there are any */
  GPtrArray *departed;
  gboolean is_adopted;
};

static void
free_actor (gpointer data)
{
  PlugPlmActor *actor = data;

  g_byte_array_unref (actor->component);
  g_clear_pointer (&actor->shape_numbers, g_hash_table_unref);
  g_clear_pointer (&actor->shapes, g_array_unref);
  g_free (actor);
}

PlugPlmCast *
plug_plm_cast_new (void)
{
  PlugPlmCast *cast = g_new0 (PlugPlmCast, 1);

  cast->actors = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_actor);
  cast->present = g_ptr_array_new ();
  cast->departed = g_ptr_array_new ();
  return cast;
}

void
plug_plm_cast_free (PlugPlmCast *cast)
{
  g_hash_table_unref (cast->actors);
  g_clear_pointer (&cast->header, plug_header_unref);
  g_bytes_unref (cast->frame);
  g_ptr_array_unref (cast->present);
  g_ptr_array_unref (cast->departed);
  g_free (cast);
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

  guint object = plug_begin_field (out, PLUG_UNITY_COMPONENT_OBJECT);

  plug_put_string (out, PLUG_UNITY_GUID, object_guid);
  plug_put_string (out, PLUG_UNITY_OBJECT_TRANSFORM, guid);

  guint scene = plug_begin_field (out, PLUG_UNITY_OBJECT_SCENE);

  plug_put_string (out, PLUG_UNITY_GUID, scene_guid);
  if (!g_str_equal (scene_guid, NO_GUID))
    plug_put_string (out, SCENE_FIELD_NAME, SCENE_NAME);
  plug_end_field (out, scene);
  plug_end_field (out, object);
}

static PlugPlmActor *
need_actor (PlugPlmCast *cast, const char *guid)
{
  PlugPlmActor *actor = g_hash_table_lookup (cast->actors, guid);

  if (actor != NULL)
    return actor;

  g_autofree char *object_guid = derive_guid ("object", guid, NULL);

  actor = g_new0 (PlugPlmActor, 1);
  g_strlcpy (actor->guid, guid, sizeof actor->guid);
  actor->component = g_byte_array_new ();
  put_component (actor->component, guid, object_guid, SCENE_GUID);
  actor->node = PLUG_NONE;
  actor->is_active = TRUE;
  actor->local = (PlugTransform) PLUG_TRANSFORM_IDENTITY;
  g_hash_table_insert (cast->actors, actor->guid, actor);
  return actor;
}

static gboolean
is_scene (const PlugHeader *header)
{
  return plug_header_get_metadata (header, PLUG_PLM_SCENE_KEY) != NULL;
}

static void
enter (PlugPlmCast *cast, int index)
{
  const PlugHeader *header = cast->header;
  const PlugNode *node = index != PLUG_NONE ? &header->nodes[index] : NULL;
  const char *identity = node == NULL ? NULL : node->id != NULL ? node->id : node->label;
  g_autofree char *derived = derive_guid ("transform", header->name, identity);
  PlugUnityGuid guid;
  gboolean has_own = node != NULL && node->id != NULL && is_scene (header) &&
      plug_unity_parse_guid (plug_cursor (node->id, strlen (node->id)), guid);
  PlugPlmActor *actor = need_actor (cast, has_own ? guid : derived);

  actor->is_present = TRUE;
  actor->node = index;
  g_ptr_array_add (cast->present, actor);
}

static gboolean
is_shape (const PlugHeader *header, guint index)
{
  const PlugProperty *property = &header->properties[index];
  const PlugNode *node = property->node != PLUG_NONE ? &header->nodes[property->node] : NULL;

  return !plug_kind_is_motion (property->kind) &&
      (node == NULL || (node->active != (int) index && node->moving_parent != (int) index));
}

gboolean
plug_plm_cast_loses_names (const PlugHeader *header)
{
  for (guint i = 0; i < header->n_properties; i++) {
    if (is_shape (header, i) && !is_scene (header))
      return TRUE;
  }
  return FALSE;
}

static guint
number_shape (PlugPlmActor *actor, const PlugHeader *header, guint index)
{
  const char *name = header->properties[index].name;
  gpointer number;

  if (is_scene (header) && g_str_has_prefix (name, PLUG_UNITY_SHAPE_PREFIX))
    return g_ascii_strtoull (name + strlen (PLUG_UNITY_SHAPE_PREFIX), NULL, 10);
  if (actor->shape_numbers == NULL)
    actor->shape_numbers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  char *label = plug_header_dup_property_name (header, (int) index);

  if (!g_hash_table_lookup_extended (actor->shape_numbers, label, NULL, &number))
    number = GUINT_TO_POINTER (g_hash_table_size (actor->shape_numbers));
  g_hash_table_insert (actor->shape_numbers, label, number);
  return GPOINTER_TO_UINT (number);
}

static void
add_shape (PlugPlmCast *cast, guint index)
{
  const PlugProperty *property = &cast->header->properties[index];
  guint place = property->node != PLUG_NONE ? (guint) property->node : cast->header->n_nodes;

  if (place == cast->present->len)
    enter (cast, PLUG_NONE);

  PlugPlmActor *actor = cast->present->pdata[place];

  if (actor->shapes == NULL)
    actor->shapes = g_array_new (FALSE, FALSE, sizeof (Shape));

  Shape shape = { .index = number_shape (actor, cast->header, index), .offset = property->offset };

  g_array_append_val (actor->shapes, shape);
}

void
plug_plm_cast_set_frame (PlugPlmCast *cast, PlugHeader *header, GBytes *values)
{
  g_bytes_unref (cast->frame);
  cast->frame = g_bytes_ref (values);
  if (header == cast->header)
    return;

  for (guint i = 0; i < cast->present->len; i++) {
    PlugPlmActor *actor = cast->present->pdata[i];

    actor->is_present = FALSE;
    actor->node = PLUG_NONE;
    g_clear_pointer (&actor->shapes, g_array_unref);
  }
  g_ptr_array_unref (cast->departed);
  cast->departed = cast->present;
  cast->present = g_ptr_array_new ();
  g_clear_pointer (&cast->header, plug_header_unref);
  cast->header = plug_header_ref (header);

  for (guint i = 0; i < header->n_nodes; i++)
    enter (cast, (int) i);
  for (guint i = 0; i < header->n_properties; i++) {
    if (is_shape (header, i))
      add_shape (cast, i);
  }
}

static const float *
get_values (const PlugPlmCast *cast)
{
  return g_bytes_get_data (cast->frame, NULL);
}

static PlugTransform
get_local (const PlugPlmCast *cast, const PlugPlmActor *actor)
{
  if (actor->node == PLUG_NONE)
    return (PlugTransform) PLUG_TRANSFORM_IDENTITY;
  return plug_frame_get_local (cast->header, get_values (cast), actor->node);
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
get_object_id (const PlugPlmActor *actor)
{
  return plug_find_field (plug_cursor_from_array (actor->component), PLUG_UNITY_COMPONENT_OBJECT);
}

static void
put_activity (PlugPlmActor *actor, const char *name, gboolean is_active, GByteArray *out)
{
  ItemMarks marks = begin_item (out, URL ("GameObjectUpdate"), get_object_id (actor));

  if (name != NULL)
    plug_put_string (out, PLUG_UNITY_OBJECT_NAME, name);
  plug_put_varint (out, PLUG_UNITY_OBJECT_ACTIVE, is_active != FALSE);
  end_item (out, marks);
  actor->is_active = is_active;
}

static void
put_parent (const PlugPlmActor *parent, GByteArray *out)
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
put_transform (PlugPlmCast *cast, PlugPlmActor *actor, GByteArray *out)
{
  PlugTransform local = get_local (cast, actor);
  int parent_node = actor->node != PLUG_NONE
      ? plug_frame_get_parent (cast->header, get_values (cast), actor->node)
      : PLUG_NONE;
  PlugPlmActor *parent = parent_node != PLUG_NONE ? cast->present->pdata[parent_node] : NULL;
  guint parts = 0;

  for (guint part = PLUG_UNITY_POSITION; part <= PLUG_UNITY_SCALE; part++) {
    if (!actor->is_announced ||
        memcmp (plug_unity_pose_part (&local, part), plug_unity_pose_part (&actor->local, part),
            plug_kind_width (plug_unity_pose_kind (part)) * sizeof (float)) != 0)
      parts |= 1U << part;
  }
  if (parts == 0 && parent == actor->parent)
    return;

  ItemMarks marks =
      begin_item (out, TRANSFORM_URL ("Update"), plug_cursor_from_array (actor->component));

  if (parent != actor->parent)
    put_parent (parent, out);
  for (guint part = PLUG_UNITY_POSITION; part <= PLUG_UNITY_SCALE; part++) {
    if (parts & 1U << part)
      plug_unity_put_pose (out, part, local);
  }
  end_item (out, marks);
  actor->parent = parent;
  actor->local = local;
}

static void
put_shapes (PlugPlmCast *cast, PlugPlmActor *actor, GByteArray *out)
{
  g_autoptr (GByteArray) list = g_byte_array_new ();

  for (guint i = 0; i < actor->shapes->len; i++) {
    Shape *shape = &g_array_index (actor->shapes, Shape, i);
    float weight = get_values (cast)[shape->offset];

    if (shape->is_written && plug_float_to_bits (weight) == plug_float_to_bits (shape->written))
      continue;

    guint mark = plug_begin_field (list, PLUG_UNITY_LIST_WEIGHT);

    if (shape->index != 0)
      plug_put_varint (list, PLUG_UNITY_WEIGHT_INDEX, shape->index);
    plug_put_float (list, PLUG_UNITY_WEIGHT_VALUE, weight);
    plug_end_field (list, mark);
    shape->is_written = TRUE;
    shape->written = weight;
  }
  if (list->len == 0)
    return;

  g_autofree char *guid = derive_guid ("renderer", actor->guid, NULL);
  g_autoptr (GByteArray) renderer = g_byte_array_new ();

  plug_put_string (renderer, PLUG_UNITY_GUID, guid);
  plug_put_bytes (renderer, PLUG_UNITY_COMPONENT_OBJECT, get_object_id (actor));
  if (!actor->has_renderer)
    end_item (out,
        begin_item (out, URL ("SkinnedMeshRendererCreate"), plug_cursor_from_array (renderer)));
  actor->has_renderer = TRUE;

  ItemMarks marks =
      begin_item (out, URL ("SkinnedMeshRendererUpdate"), plug_cursor_from_array (renderer));

  plug_put_bytes (out, PLUG_UNITY_WEIGHT_LIST, plug_cursor_from_array (list));
  end_item (out, marks);
}

static void
put_actor (PlugPlmCast *cast, PlugPlmActor *actor, GByteArray *out)
{
  const PlugHeader *header = cast->header;
  gboolean has_node = actor->node != PLUG_NONE;
  gboolean is_active = !has_node || plug_frame_is_active (header, get_values (cast), actor->node);

  /* Its own identifier may be yet to come, in a SceneFrame. */
  if (!actor->is_announced && !is_active && cast->is_adopted)
    return;
  if (!actor->is_announced) {
    end_item (out, begin_item (out, URL ("GameObjectCreate"), get_object_id (actor)));
    end_item (
        out, begin_item (out, TRANSFORM_URL ("Create"), plug_cursor_from_array (actor->component)));
    put_activity (actor, has_node ? header->nodes[actor->node].name : header->name, is_active, out);
  } else if (is_active != actor->is_active) {
    put_activity (actor, NULL, is_active, out);
  }
  put_transform (cast, actor, out);
  if (actor->shapes != NULL)
    put_shapes (cast, actor, out);
  actor->is_announced = TRUE;
}

void
plug_plm_cast_put_changes (PlugPlmCast *cast, GByteArray *out)
{
  for (guint i = 0; i < cast->departed->len; i++) {
    PlugPlmActor *actor = cast->departed->pdata[i];

    if (!actor->is_present && actor->is_announced && actor->is_active)
      put_activity (actor, NULL, FALSE, out);
  }
  g_ptr_array_set_size (cast->departed, 0);

  for (guint i = 0; i < cast->present->len; i++) {
    guint place = i < cast->header->n_nodes ? cast->header->order[i] : i;

    put_actor (cast, cast->present->pdata[place], out);
  }
}

PlugPlmActor *
plug_plm_cast_adopt (PlugPlmCast *cast, PlugUnityKind kind, PlugCursor template)
{
  PlugUnityGuid guid;

  if (!plug_unity_find_transform (kind, template, guid))
    return NULL;

  PlugPlmActor *actor = need_actor (cast, guid);
  PlugCursor component = plug_find_field (template, PLUG_UNITY_SUBJECT);

  cast->is_adopted = TRUE;
  if (kind == PLUG_UNITY_TRANSFORM_UPDATE) {
    g_byte_array_set_size (actor->component, 0);
    g_byte_array_append (actor->component, component.at, plug_cursor_left (&component));
  }
  return actor;
}

gboolean
plug_plm_actor_has_pose (const PlugPlmActor *actor)
{
  return actor->node != PLUG_NONE;
}

typedef struct {
  const PlugPlmCast *cast;
  GArray *shapes;
  guint next; /* where to look first */
} Weights;

static float
give_weight (guint index, float weight, gpointer user_data)
{
  Weights *weights = user_data;

  for (guint i = 0; weights->shapes != NULL && i < weights->shapes->len; i++) {
    Shape *shape = &g_array_index (weights->shapes, Shape, weights->next++ % weights->shapes->len);

    if (shape->index == index) {
      shape->is_written = TRUE;
      return shape->written = get_values (weights->cast)[shape->offset];
    }
  }
  return 0;
}

void
plug_plm_cast_fill (PlugPlmCast *cast, PlugPlmActor *actor, PlugUnityKind kind, PlugCursor template,
    gboolean is_known, GByteArray *out)
{
  if (kind != PLUG_UNITY_TRANSFORM_UPDATE) {
    Weights weights = { cast, actor->shapes, 0 };

    plug_unity_map_weights (kind, template, give_weight, &weights, out);
    return;
  }

  PlugTransform local = get_local (cast, actor);
  PlugUnityGuid parent;
  PlugField field;

  actor->is_announced |= is_known;
  if (plug_unity_find_parent (template, parent))
    actor->parent = *parent != '\0' ? need_actor (cast, parent) : NULL;
  for (const guint8 *start = template.at; plug_cursor_field (&template, &field);
       start = template.at) {
    if (plug_unity_is_pose (&field)) {
      plug_unity_put_pose (out, field.number, local);
      memcpy (plug_unity_pose_part (&actor->local, field.number),
          plug_unity_pose_part (&local, field.number),
          plug_kind_width (plug_unity_pose_kind (field.number)) * sizeof (float));
    } else {
      g_byte_array_append (out, start, template.at - start);
    }
  }
}

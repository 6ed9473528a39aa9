#include "plume/splitter.h"

#include "base/error.h"
#include "plm/messages.h"
#include "plume/scene.h"

/* Past this, the templates are forgotten and numbered from 0 again. */
#define MAX_TEMPLATES_SIZE (64 << 20)

#define NOT_SENT G_MAXUINT

typedef struct Template {
  GBytes *any;
  PlugCursor url;
  PlugCursor value;
  guint number; /* in SceneFrames, or NOT_SENT */
  int object;
  int parent;
  gboolean sets_parent;
  /* The template that came next last time. The order seldom changes, so this saves most
   * look-ups. */
  struct Template *successor;
} Template;

typedef struct {
  PlugCursor any;
  PlugCursor url;
  PlugCursor value;
  PlugUnityKind kind;
} Item;

/* The item that last set the position, rotation or scale of an object. */
typedef struct {
  guint64 frame; /* 1 + its Frame's place, or 0 */
  guint place;
  PlugCursor any;
} Setter;

typedef struct {
  PlugPlumeScene *scene;
  guint64 n_frames;
  guint64 number;       /* of the last Frame */
  guint64 longest_step; /* from one Frame's number to the next, with nothing lost between them */

  GHashTable *templates; /* by their bytes */
  gsize templates_size;
  guint n_sent;
  GArray *setters; /* by object, then part */
  Template start;  /* its successor is the first template of a Frame */

  /* While a Frame is split. */
  Item item;
  guint place; /* of the item */
  Template *last;
  GByteArray *stripped;
  gboolean keeps_rest;
  guint last_number;
  GByteArray *message;
  GByteArray *steps;
} Splitter;

static void
free_template (gpointer template)
{
  g_bytes_unref (((Template *) template)->any);
  g_free (template);
}

static gpointer
splitter_new (gconstpointer scanned)
{
  Splitter *splitter = g_new0 (Splitter, 1);

  splitter->scene =
      plug_plume_scene_new (scanned != NULL ? ((const Splitter *) scanned)->scene : NULL);
  splitter->templates = g_hash_table_new_full (g_bytes_hash, g_bytes_equal, NULL, free_template);
  splitter->setters = g_array_new (FALSE, TRUE, sizeof (Setter));
  splitter->stripped = g_byte_array_new ();
  splitter->message = g_byte_array_new ();
  splitter->steps = g_byte_array_new ();
  return splitter;
}

static void
splitter_free (gpointer state)
{
  Splitter *splitter = state;

  plug_plume_scene_free (splitter->scene);
  g_hash_table_unref (splitter->templates);
  g_array_unref (splitter->setters);
  g_byte_array_unref (splitter->stripped);
  g_byte_array_unref (splitter->message);
  g_byte_array_unref (splitter->steps);
  g_free (splitter);
}

static inline gboolean
is_same (PlugCursor a, PlugCursor b)
{
  return plug_cursor_left (&a) == plug_cursor_left (&b) &&
      memcmp (a.at, b.at, plug_cursor_left (&a)) == 0;
}

static void
keep_item (Splitter *splitter, guint step, PlugCursor any)
{
  if (!splitter->keeps_rest)
    return;
  plug_append_varint (splitter->steps, step);
  plug_put_bytes (splitter->message, PLUG_SCENE_FRAME_ITEMS, any);
}

/* The object that the current item is about, or PLUG_NONE. */
static int
mention_subject (Splitter *splitter)
{
  PlugUnityGuid guid;

  plug_unity_find_transform (splitter->item.kind, splitter->item.value, guid);
  return plug_plume_scene_mention (splitter->scene, guid);
}

static Template *
look_up_template (Splitter *splitter, PlugCursor value)
{
  GByteArray *bytes = g_byte_array_new ();
  PlugUnityGuid parent;

  plug_put_bytes (bytes, PLUG_UNITY_ANY_URL, splitter->item.url);
  plug_put_bytes (bytes, PLUG_UNITY_ANY_VALUE, value);

  g_autoptr (GBytes) any = g_byte_array_free_to_bytes (bytes);
  Template *template = g_hash_table_lookup (splitter->templates, any);

  if (template != NULL)
    return template;
  template = g_new0 (Template, 1);
  template->any = plug_cursor_dup_bytes (plug_cursor_from_bytes (any));
  template->url = plug_find_field (plug_cursor_from_bytes (template->any), PLUG_UNITY_ANY_URL);
  template->value = plug_find_field (plug_cursor_from_bytes (template->any), PLUG_UNITY_ANY_VALUE);
  template->number = NOT_SENT;
  template->object = mention_subject (splitter);
  template->sets_parent =
      splitter->item.kind == PLUG_UNITY_TRANSFORM_UPDATE &&plug_unity_find_parent (value, parent);
  if (template->sets_parent)
    template->parent = plug_plume_scene_mention (splitter->scene, parent);
  g_hash_table_insert (splitter->templates, template->any, template);
  splitter->templates_size += g_bytes_get_size (any) + sizeof *template;
  return template;
}

/* @value is the message of the current item, with its poses or weights taken out. */
static const Template *
use_template (Splitter *splitter, PlugCursor value)
{
  Template *template = splitter->last->successor;

  if (template == NULL || !is_same (template->value, value) ||
      !is_same (template->url, splitter->item.url))
    template = splitter->last->successor = look_up_template (splitter, value);
  splitter->last = template;
  if (!splitter->keeps_rest)
    return template;

  if (template->number == NOT_SENT) {
    template->number = splitter->n_sent++;
    keep_item (splitter, PLUG_STEP_NEW_TEMPLATE, plug_cursor_from_bytes (template->any));
  } else {
    gint32 jump = (gint32) (template->number - (splitter->last_number + 1));

    plug_append_varint (splitter->steps, PLUG_STEP_KNOWN_TEMPLATE + plug_zigzag (jump));
  }
  splitter->last_number = template->number;
  return template;
}

/* If two items of a Frame set one value, the raw frame holds only the last. So the earlier item is
 * stored whole. */
static void
note_setter (Splitter *splitter, guint slot, gboolean changes_value)
{
  if (slot >= splitter->setters->len)
    g_array_set_size (splitter->setters, slot + 1);

  Setter *setter = &g_array_index (splitter->setters, Setter, slot);

  if (setter->frame == splitter->n_frames + 1 && changes_value) {
    guint mark = plug_begin_field (splitter->message, PLUG_SCENE_FRAME_OVERRULED);

    plug_put_varint (splitter->message, PLUG_OVERRULED_PLACE, setter->place);
    plug_put_bytes (splitter->message, PLUG_OVERRULED_ITEM, setter->any);
    plug_end_field (splitter->message, mark);
  }
  *setter = (Setter){ splitter->n_frames + 1, splitter->place, splitter->item.any };
}

static inline void
set_part (Splitter *splitter, int object, guint part, PlugTransform *read)
{
  if (splitter->keeps_rest) {
    const float *values =
        plug_unity_pose_part (plug_plume_scene_get_local (splitter->scene, object), part);
    const float *new_values = plug_unity_pose_part (read, part);
    gsize size = plug_kind_width (plug_unity_pose_kind (part)) * sizeof (float);

    note_setter (
        splitter, 3 * object + part - PLUG_UNITY_POSITION, memcmp (values, new_values, size) != 0);
  }
  plug_plume_scene_set_part (splitter->scene, object, part, read);
}

/* Most items are of this type, so this must be fast. FALSE if the item is malformed. */
static gboolean
split_transform_update (Splitter *splitter)
{
  PlugCursor cursor = splitter->item.value;
  gsize size = plug_cursor_left (&cursor);
  PlugTransform read;
  guint parts = 0;
  PlugField field;

  if (splitter->stripped->len <= size)
    g_byte_array_set_size (splitter->stripped, size + 1);

  guint8 *out = splitter->stripped->data;

  for (const guint8 *start = cursor.at; plug_cursor_field (&cursor, &field); start = cursor.at) {
    if (!plug_unity_is_pose (&field)) {
      memcpy (out, start, cursor.at - start);
      out += cursor.at - start;
    } else if (plug_unity_read_pose (&field, &read)) {
      parts |= 1U << field.number;
      *out++ = field.number << 3 | PLUG_WIRE_BYTES;
      *out++ = 0;
    } else {
      return FALSE;
    }
  }
  if (cursor.failed)
    return FALSE;

  const Template *template =
      use_template (splitter, (PlugCursor){ splitter->stripped->data, out, FALSE });

  if (template->object == PLUG_NONE)
    return TRUE;
  if (template->sets_parent)
    plug_plume_scene_set_parent (splitter->scene, template->object, template->parent);

  if (parts & 1U << PLUG_UNITY_POSITION)
    set_part (splitter, template->object, PLUG_UNITY_POSITION, &read);
  if (parts & 1U << PLUG_UNITY_ROTATION)
    set_part (splitter, template->object, PLUG_UNITY_ROTATION, &read);
  if (parts & 1U << PLUG_UNITY_SCALE)
    set_part (splitter, template->object, PLUG_UNITY_SCALE, &read);
  return TRUE;
}

typedef struct {
  PlugPlumeScene *scene;
  int object;
} WeightTarget;

static float
extract_weight (guint index, float weight, gpointer user_data)
{
  WeightTarget *target = user_data;

  plug_plume_scene_set_shape (target->scene, target->object, index, weight);
  return 0;
}

static gboolean
split_shapes (Splitter *splitter)
{
  WeightTarget target = { splitter->scene, mention_subject (splitter) };

  if (target.object == PLUG_NONE)
    return FALSE;
  g_byte_array_set_size (splitter->stripped, 0);
  plug_unity_map_weights (
      splitter->item.kind, splitter->item.value, extract_weight, &target, splitter->stripped);
  use_template (splitter, plug_cursor_from_array (splitter->stripped));
  return TRUE;
}

static void
apply_to_object (Splitter *splitter)
{
  PlugUnityKind kind = splitter->item.kind;
  PlugCursor cursor = splitter->item.value;
  int object = mention_subject (splitter);

  if (object == PLUG_NONE)
    return;
  if (kind != PLUG_UNITY_OBJECT_UPDATE) {
    plug_plume_scene_set_exists (splitter->scene, object,
        kind == PLUG_UNITY_OBJECT_CREATE || kind == PLUG_UNITY_TRANSFORM_CREATE);
    return;
  }
  for (PlugField field; plug_cursor_field (&cursor, &field);) {
    if (plug_field_is (&field, PLUG_UNITY_OBJECT_NAME, PLUG_WIRE_BYTES))
      plug_plume_scene_set_name (splitter->scene, object, field.content);
    else if (plug_field_is (&field, PLUG_UNITY_OBJECT_ACTIVE, PLUG_WIRE_VARINT))
      plug_plume_scene_set_enabled (splitter->scene, object, field.varint != 0);
  }
}

static void
parse_item (Item *item, PlugCursor any)
{
  PlugCursor url = plug_cursor (NULL, 0);

  item->any = any;
  item->value = url;
  for (PlugField field; plug_cursor_field (&any, &field);) {
    if (plug_field_is (&field, PLUG_UNITY_ANY_URL, PLUG_WIRE_BYTES))
      url = field.content;
    else if (plug_field_is (&field, PLUG_UNITY_ANY_VALUE, PLUG_WIRE_BYTES))
      item->value = field.content;
  }
  /* Items come grouped by type. */
  if (!is_same (url, item->url))
    item->kind = plug_unity_kind (url);
  item->url = url;
}

static void
split_item (Splitter *splitter, PlugCursor any)
{
  gboolean is_template = FALSE;

  parse_item (&splitter->item, any);
  if (splitter->item.kind == PLUG_UNITY_TRANSFORM_UPDATE)
    is_template = split_transform_update (splitter);
  else if (splitter->item.kind >= PLUG_UNITY_SHAPE_LIST)
    is_template = split_shapes (splitter);
  else if (splitter->item.kind != PLUG_UNITY_OTHER)
    apply_to_object (splitter);
  if (!is_template)
    keep_item (splitter, PLUG_STEP_ITEM, any);
  splitter->place++;
}

static void
begin_frame (Splitter *splitter, gboolean keeps_rest)
{
  if (splitter->templates_size > MAX_TEMPLATES_SIZE) {
    g_hash_table_remove_all (splitter->templates);
    splitter->start.successor = NULL;
    splitter->templates_size = splitter->n_sent = 0;
  }
  splitter->item = (Item){ .url = plug_cursor (NULL, 0), .kind = PLUG_UNITY_OTHER };
  splitter->place = 0;
  splitter->last = &splitter->start;
  splitter->last_number = G_MAXUINT;
  splitter->keeps_rest = keeps_rest;
  g_byte_array_set_size (splitter->message, 0);
  g_byte_array_set_size (splitter->steps, 0);
}

static GBytes *
finish_scene_frame (
    Splitter *splitter, const PlugPlmSample *frame, GByteArray *rest, guint first_template)
{
  GByteArray *message = splitter->message;

  if (rest->len > 0)
    plug_put_bytes (message, PLUG_SCENE_FRAME_REST, plug_cursor_from_array (rest));
  if (splitter->steps->len > 0)
    plug_put_bytes (message, PLUG_SCENE_FRAME_STEPS, plug_cursor_from_array (splitter->steps));
  if (splitter->n_sent > first_template)
    plug_put_varint (message, PLUG_SCENE_FRAME_FIRST_TEMPLATE, first_template);
  if (!is_same (frame->url, plug_cursor (PLUG_UNITY_FRAME_URL, strlen (PLUG_UNITY_FRAME_URL))))
    plug_put_bytes (message, PLUG_SCENE_FRAME_TYPE_URL, frame->url);
  if (splitter->n_frames == 0)
    plug_put_varint (message, PLUG_SCENE_FRAME_IS_FIRST, TRUE);
  return plug_plm_sample_new (
      frame->time, PLUG_PLM_URL (PLUG_PLM_TYPE_SCENE_FRAME), message->data, message->len);
}

/* Plug's first Frame creates its objects. PLUME's need not. */
static gboolean
needs_history (const PlugPlmSample *frame)
{
  PlugCursor cursor = frame->payload;

  if (plug_find_varint (cursor, PLUG_UNITY_FRAME_REPEATS_STATE) == 0 ||
      plug_find_varint (cursor, PLUG_UNITY_FRAME_NUMBER) == 1)
    return FALSE;
  for (PlugField field; plug_cursor_field (&cursor, &field);) {
    if (plug_field_is (&field, PLUG_UNITY_FRAME_ITEM, PLUG_WIRE_BYTES) &&
        plug_unity_kind (plug_find_field (field.content, PLUG_UNITY_ANY_URL)) ==
            PLUG_UNITY_OBJECT_CREATE)
      return FALSE;
  }
  return TRUE;
}

/* Frame numbers can show that none is lost. PLUME does not record every frame, so in a mere pause
 * they may skip as far as they have done elsewhere. */
static gboolean
follows_lost_frames (const Splitter *splitter, const PlugPlmSample *frame, PlugPlmBreak before)
{
  if (splitter->n_frames == 0)
    return before == PLUG_PLM_BREAK_LOSS || needs_history (frame);
  if (before == PLUG_PLM_BREAK_NONE)
    return FALSE;

  guint64 step = plug_find_varint (frame->payload, PLUG_UNITY_FRAME_NUMBER) - splitter->number;

  return step == 0 || step > (before == PLUG_PLM_BREAK_SKIP ? MAX (splitter->longest_step, 1) : 1);
}

static void
note_number (Splitter *splitter, guint64 number, PlugPlmBreak before)
{
  if (splitter->n_frames > 0 && before == PLUG_PLM_BREAK_NONE && number > splitter->number)
    splitter->longest_step = MAX (splitter->longest_step, number - splitter->number);
  splitter->number = number;
}

static gboolean
split_frame (
    gpointer state, const PlugPlmSample *frame, PlugPlmBreak before, GBytes **rest, GError **error)
{
  Splitter *splitter = state;
  g_autoptr (GByteArray) other_fields = g_byte_array_new ();
  PlugCursor cursor = frame->payload;
  const guint8 *start = cursor.at;
  PlugField field;

  if (follows_lost_frames (splitter, frame, before))
    plug_plume_scene_forget (splitter->scene);
  begin_frame (splitter, rest != NULL);

  guint first_template = splitter->n_sent;

  for (; plug_cursor_field (&cursor, &field); start = cursor.at) {
    if (plug_field_is (&field, PLUG_UNITY_FRAME_ITEM, PLUG_WIRE_BYTES))
      split_item (splitter, field.content);
    else
      g_byte_array_append (other_fields, start, cursor.at - start);
  }

  PlugCursor others = plug_cursor_from_array (other_fields);

  if (!plug_plume_scene_end_frame (
          splitter->scene, plug_find_varint (others, PLUG_UNITY_FRAME_REPEATS_STATE) != 0, error))
    return FALSE;
  if (cursor.failed)
    return plug_fail (error, PLUG_ERROR_INVALID, "a Frame is malformed");

  if (rest != NULL)
    *rest = finish_scene_frame (splitter, frame, other_fields, first_template);
  note_number (splitter, plug_find_varint (others, PLUG_UNITY_FRAME_NUMBER), before);
  splitter->n_frames++;
  return TRUE;
}

static gboolean
is_waiting (gconstpointer state)
{
  return plug_plume_scene_is_waiting (((const Splitter *) state)->scene);
}

static PlugSetup *
get_setup (gpointer state, GError **error)
{
  return plug_plume_scene_get_setup (((Splitter *) state)->scene, error);
}

static GBytes *
dup_frame (gconstpointer state)
{
  return plug_plume_scene_dup_frame (((const Splitter *) state)->scene);
}

const PlugPlmSceneDecoder plug_plume_splitter = {
  .create = splitter_new,
  .free = splitter_free,
  .needs_history = needs_history,
  .apply = split_frame,
  .is_waiting = is_waiting,
  .get_setup = get_setup,
  .dup_frame = dup_frame,
};

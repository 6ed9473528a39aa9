#include "plume/splitter.h"

#include "base/cpu.h"
#include "base/error.h"
#include "plm/messages.h"
#include "plume/scene.h"

/* Past this, the templates are forgotten and numbered from 0 again. */
#define MAX_TEMPLATES_SIZE (64 << 20)
#define TEMPLATE_OVERHEAD 80

#define NOT_SENT G_MAXUINT

/* An item with its poses or weights taken out. */
typedef struct Template {
  /* The template that came next last time. The order seldom changes, so this saves most
   * look-ups. */
  struct Template *successor;
  guint number; /* in SceneFrames, or NOT_SENT */
  int object;
  int parent;
  gboolean sets_parent;

  /* A bit for each pose field of a transform update, if they come last and in order. Otherwise 0.
   */
  guint last_parts;
  guint head_size; /* of the value, without those fields */

  guint url_size; /* with its tag and length */
  guint value_start;
  guint size;
  guint8 any[];
} Template;

typedef struct {
  PlugCursor any;
  PlugCursor url;
  PlugCursor value;
  PlugUnityKind kind;
} Item;

/* The contents of the pose fields of a transform update. */
typedef struct {
  guint parts; /* a bit for each field that is there */
  PlugCursor vectors[3];
} Poses;

/* The item that last set the position, rotation or scale of an object. */
typedef struct {
  guint64 count; /* of the items up to and including it, or 0 */
  guint start;   /* in its Frame */
  guint size;
} Setter;

typedef struct {
  PlugPlumeScene *scene;
  guint64 n_frames;
  guint64 number;       /* of the last Frame */
  guint64 longest_step; /* from one Frame's number to the next, with nothing lost between them */

  GHashTable *templates; /* a set, by their bytes */
  gsize templates_size;
  guint n_sent;
  GArray *setters; /* by object, then part */
  Template *first; /* of the last Frame */
  guint64 n_items;

  /* While a Frame is split. */
  Item item;
  const guint8 *payload;
  guint64 n_earlier_items; /* in the Frames before */
  Template **expected;     /* where the next template is remembered */
  GByteArray *stripped;
  GByteArray *key; /* a Template to look up */
  gboolean keeps_rest;
  guint last_number;
  GByteArray *message;
  GByteArray *steps;
  guint n_in_order; /* steps to the template with the next number, not yet in @steps */
} Splitter;

static guint
hash_template (gconstpointer key)
{
  const Template *template = key;
  guint64 hash = template->size;
  guint i = template->value_start;

  /* Identifiers are long, so take eight bytes at a time. */
  for (guint64 word; i + sizeof word <= template->size; i += sizeof word) {
    memcpy (&word, template->any + i, sizeof word);
    hash = (hash ^ hash >> 32 ^ word) * G_GUINT64_CONSTANT (0x9E3779B97F4A7C15);
  }
  for (; i < template->size; i++)
    hash = hash * 33 + template->any[i];
  return (guint) (hash ^ hash >> 32);
}

static gboolean
are_templates_equal (gconstpointer first, gconstpointer second)
{
  const Template *a = first;
  const Template *b = second;

  return a->size == b->size && memcmp (a->any, b->any, a->size) == 0;
}

static gpointer
splitter_new (gconstpointer scanned)
{
  Splitter *splitter = g_new0 (Splitter, 1);

  splitter->scene =
      plug_plume_scene_new (scanned != NULL ? ((const Splitter *) scanned)->scene : NULL);
  splitter->templates = g_hash_table_new_full (hash_template, are_templates_equal, g_free, NULL);
  splitter->setters = g_array_new (FALSE, TRUE, sizeof (Setter));
  splitter->stripped = g_byte_array_new ();
  splitter->key = g_byte_array_new ();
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
  g_byte_array_unref (splitter->key);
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
flush_steps (Splitter *splitter)
{
  GByteArray *steps = splitter->steps;
  guint n_steps = splitter->n_in_order;

  if (n_steps == 0)
    return;
  g_byte_array_set_size (steps, steps->len + n_steps);
  memset (steps->data + steps->len - n_steps, PLUG_STEP_KNOWN_TEMPLATE, n_steps);
  splitter->n_in_order = 0;
}

static void
add_step (Splitter *splitter, guint64 step)
{
  flush_steps (splitter);
  plug_append_varint (splitter->steps, step);
}

static void
keep_item (Splitter *splitter, guint step, PlugCursor any)
{
  if (!splitter->keeps_rest)
    return;
  add_step (splitter, step);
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

static PlugCursor
get_template_value (const Template *template)
{
  return plug_cursor (
      template->any + template->value_start, template->size - template->value_start);
}

static void
find_last_parts (Template *template)
{
  PlugCursor value = get_template_value (template);
  const guint8 *start = value.at;
  guint parts = 0;

  for (PlugField field; plug_cursor_field (&value, &field);) {
    gboolean is_pose = plug_unity_is_pose (&field);

    if (parts != 0 && (!is_pose || parts >> field.number != 0))
      return;
    if (is_pose)
      parts |= 1U << field.number;
    else
      template->head_size = value.at - start;
  }
  template->last_parts = parts;
}

/* The template of the current item, with only its bytes filled in. It lasts until the next call. */
static const Template *
make_key (Splitter *splitter, PlugCursor value)
{
  const guint start = offsetof (Template, any);
  GByteArray *bytes = g_byte_array_set_size (splitter->key, start);

  plug_put_bytes (bytes, PLUG_UNITY_ANY_URL, splitter->item.url);

  guint url_size = bytes->len - start;

  plug_put_bytes (bytes, PLUG_UNITY_ANY_VALUE, value);

  guint size = bytes->len - start;
  Template key = {
    .url_size = url_size, .value_start = size - plug_cursor_left (&value), .size = size
  };

  return memcpy (bytes->data, &key, start);
}

static Template *
look_up_template (Splitter *splitter, PlugCursor value)
{
  const Template *key = make_key (splitter, value);
  Template *template = *splitter->expected;
  PlugUnityGuid parent;

  if (template == NULL || !are_templates_equal (template, key))
    template = g_hash_table_lookup (splitter->templates, key);
  if (template != NULL)
    return template;

  template = g_memdup2 (key, splitter->key->len);
  template->number = NOT_SENT;
  template->object = mention_subject (splitter);
  if (splitter->item.kind == PLUG_UNITY_TRANSFORM_UPDATE) {
    find_last_parts (template);
    template->sets_parent = plug_unity_find_parent (value, parent);
  }
  if (template->sets_parent)
    template->parent = plug_plume_scene_mention (splitter->scene, parent);
  g_hash_table_add (splitter->templates, template);
  splitter->templates_size += template->size + TEMPLATE_OVERHEAD;
  return template;
}

static inline void
use_template (Splitter *splitter, Template *template)
{
  *splitter->expected = template;
  splitter->expected = &template->successor;
  if (!splitter->keeps_rest)
    return;

  gint32 jump = (gint32) (template->number - (splitter->last_number + 1));

  if (template->number == NOT_SENT) {
    template->number = splitter->n_sent++;
    keep_item (splitter, PLUG_STEP_NEW_TEMPLATE, plug_cursor (template->any, template->size));
  } else if (jump == 0) {
    splitter->n_in_order++;
  } else {
    add_step (splitter, PLUG_STEP_KNOWN_TEMPLATE + plug_zigzag (jump));
  }
  splitter->last_number = template->number;
}

/* If two items of a Frame set one value, the raw frame holds only the last. So the earlier item,
 * @setter, is stored whole if @vector changes @local. */
static void
keep_if_overruled (
    Splitter *splitter, const Setter *setter, guint part, PlugCursor vector, PlugTransform local)
{
  PlugTransform changed = local;

  plug_unity_read_pose (part, vector, &changed);
  if (plug_floats_are_same (plug_unity_pose_part (&local, part),
          plug_unity_pose_part (&changed, part), plug_unity_pose_width (part)))
    return;

  guint mark = plug_begin_field (splitter->message, PLUG_SCENE_FRAME_OVERRULED);

  plug_put_varint (
      splitter->message, PLUG_OVERRULED_PLACE, setter->count - splitter->n_earlier_items - 1);
  plug_put_bytes (splitter->message, PLUG_OVERRULED_ITEM,
      plug_cursor (splitter->payload + setter->start, setter->size));
  plug_end_field (splitter->message, mark);
}

PLUG_ALWAYS_INLINE void
set_part (Splitter *splitter, PlugCursor any, int object, guint part, const Poses *poses,
    PlugTransform *local)
{
  if (!(poses->parts & 1U << part))
    return;

  PlugCursor vector = poses->vectors[part - PLUG_UNITY_POSITION];

  if (splitter->keeps_rest) {
    guint slot = 3 * object + part - PLUG_UNITY_POSITION;

    if (slot >= splitter->setters->len)
      g_array_set_size (splitter->setters, slot + 1);

    Setter *setter = &g_array_index (splitter->setters, Setter, slot);

    if (setter->count > splitter->n_earlier_items)
      keep_if_overruled (splitter, setter, part, vector, *local);
    *setter = (Setter){ splitter->n_items, any.at - splitter->payload, plug_cursor_left (&any) };
  }
  plug_unity_read_pose (part, vector, local);
}

/* The item @any is @template with @poses. */
PLUG_ALWAYS_INLINE void
apply_update (Splitter *splitter, PlugCursor any, Template *template, const Poses *poses)
{
  int object = template->object;

  use_template (splitter, template);
  if (object == PLUG_NONE)
    return;
  if (template->sets_parent)
    plug_plume_scene_set_parent (splitter->scene, object, template->parent);

  PlugTransform *local = plug_plume_scene_edit_local (splitter->scene, object, poses->parts);

  set_part (splitter, any, object, PLUG_UNITY_POSITION, poses, local);
  set_part (splitter, any, object, PLUG_UNITY_ROTATION, poses, local);
  set_part (splitter, any, object, PLUG_UNITY_SCALE, poses, local);
}

/* FALSE if the item is malformed. */
static gboolean
split_transform_update (Splitter *splitter)
{
  PlugCursor cursor = splitter->item.value;
  gsize size = plug_cursor_left (&cursor);
  Poses poses = { 0 };
  PlugField field;

  if (splitter->stripped->len <= size)
    g_byte_array_set_size (splitter->stripped, size + 1);

  guint8 *out = splitter->stripped->data;

  for (const guint8 *start = cursor.at; plug_cursor_field (&cursor, &field); start = cursor.at) {
    if (!plug_unity_is_pose (&field)) {
      memcpy (out, start, cursor.at - start);
      out += cursor.at - start;
    } else if (plug_unity_check_pose (field.number, field.content)) {
      poses.parts |= 1U << field.number;
      poses.vectors[field.number - PLUG_UNITY_POSITION] = field.content;
      *out++ = field.number << 3 | PLUG_WIRE_BYTES;
      *out++ = 0;
    } else {
      return FALSE;
    }
  }
  if (cursor.failed)
    return FALSE;

  PlugCursor stripped = { splitter->stripped->data, out, FALSE };

  apply_update (splitter, splitter->item.any, look_up_template (splitter, stripped), &poses);
  return TRUE;
}

static inline gboolean
skip_same (PlugCursor *cursor, const guint8 *expected, gsize size)
{
  const guint8 *found = plug_cursor_read (cursor, size);

  return found != NULL && memcmp (found, expected, size) == 0;
}

/* Finds the field @part, if @poses should have it. */
PLUG_ALWAYS_INLINE gboolean
find_expected_part (PlugCursor *cursor, guint part, Poses *poses)
{
  if (!(poses->parts & 1U << part))
    return TRUE;

  const guint8 *head = plug_cursor_read (cursor, 2);

  if (head == NULL || head[0] != (part << 3 | PLUG_WIRE_BYTES) ||
      plug_cursor_read (cursor, head[1]) == NULL)
    return FALSE;

  PlugCursor vector = { head + 2, cursor->at, FALSE };

  poses->vectors[part - PLUG_UNITY_POSITION] = vector;
  return plug_unity_check_pose (part, vector);
}

/* Most items are transform updates that differ from the expected template only in their poses, and
 * comparing is faster than parsing. FALSE if @any is anything else. */
PLUG_ALWAYS_INLINE gboolean
split_expected_update (Splitter *splitter, PlugCursor any)
{
  Template *template = *splitter->expected;
  Poses poses = { .parts = template != NULL ? template->last_parts : 0 };
  PlugCursor cursor = any;

  /* The URL, and the tag of the value. */
  if (poses.parts == 0 || !skip_same (&cursor, template->any, template->url_size + 1))
    return FALSE;

  guint64 value_size = plug_cursor_varint (&cursor);

  if (value_size != plug_cursor_left (&cursor) ||
      !skip_same (&cursor, template->any + template->value_start, template->head_size) ||
      !find_expected_part (&cursor, PLUG_UNITY_POSITION, &poses) ||
      !find_expected_part (&cursor, PLUG_UNITY_ROTATION, &poses) ||
      !find_expected_part (&cursor, PLUG_UNITY_SCALE, &poses) || cursor.at != cursor.end)
    return FALSE;
  apply_update (splitter, any, template, &poses);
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
  use_template (splitter, look_up_template (splitter, plug_cursor_from_array (splitter->stripped)));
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

  splitter->n_items++;
  if (split_expected_update (splitter, any))
    return;

  parse_item (&splitter->item, any);
  if (splitter->item.kind == PLUG_UNITY_TRANSFORM_UPDATE)
    is_template = split_transform_update (splitter);
  else if (splitter->item.kind >= PLUG_UNITY_SHAPE_LIST)
    is_template = split_shapes (splitter);
  else if (splitter->item.kind != PLUG_UNITY_OTHER)
    apply_to_object (splitter);
  if (!is_template)
    keep_item (splitter, PLUG_STEP_ITEM, any);
}

static void
begin_frame (Splitter *splitter, const PlugPlmSample *frame, gboolean keeps_rest)
{
  if (splitter->templates_size > MAX_TEMPLATES_SIZE) {
    g_hash_table_remove_all (splitter->templates);
    splitter->first = NULL;
    splitter->templates_size = splitter->n_sent = 0;
  }
  splitter->item = (Item){ .url = plug_cursor (NULL, 0), .kind = PLUG_UNITY_OTHER };
  splitter->payload = frame->payload.at;
  splitter->n_earlier_items = splitter->n_items;
  splitter->expected = &splitter->first;
  splitter->n_in_order = 0;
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

  flush_steps (splitter);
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

  for (PlugField field; plug_cursor_field (&cursor, &field);) {
    if (plug_field_is (&field, PLUG_UNITY_FRAME_ITEM, PLUG_WIRE_BYTES) &&
        plug_unity_kind (plug_find_field (field.content, PLUG_UNITY_ANY_URL)) ==
            PLUG_UNITY_OBJECT_CREATE)
      return FALSE;
  }
  return plug_find_varint (frame->payload, PLUG_UNITY_FRAME_REPEATS_STATE) != 0 &&
      plug_find_varint (frame->payload, PLUG_UNITY_FRAME_NUMBER) != 1;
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
  begin_frame (splitter, frame, rest != NULL);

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

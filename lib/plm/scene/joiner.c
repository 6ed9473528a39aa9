#include "plm/scene/joiner.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "plm/scene/cast.h"

/* Frames stop waiting for their SceneFrames when there is this much of them. */
#define MAX_WAITING_TIME ((guint64) 10 * PLUG_SECOND)
#define MAX_WAITING_SIZE (64 << 20)

typedef struct {
  GBytes *any;
  PlugCursor url;
  PlugCursor value;
  PlugUnityKind kind;
  PlugPlmActor *actor; /* or NULL */
} Template;

struct _PlugPlmJoiner {
  GHashTable *casts; /* by stream */
  GQueue done;       /* of GBytes */

  /* The Frame that is being made of frames with no SceneFrame. */
  GByteArray *open;
  guint64 open_time;
  GPtrArray *open_casts;
  guint n_opened;

  /* The stream that has SceneFrames. */
  gconstpointer scene_stream;
  PlugPlmCast *scene;
  GQueue waiting; /* of PlugPlmPacket */
  gsize waiting_size;
  guint64 scene_time;
  GHashTable *templates; /* by number */
  gboolean has_first;
  gboolean lacks_history;
};

static void
free_template (gpointer template)
{
  g_bytes_unref (((Template *) template)->any);
  g_free (template);
}

PlugPlmJoiner *
plug_plm_joiner_new (void)
{
  PlugPlmJoiner *joiner = g_new0 (PlugPlmJoiner, 1);

  joiner->casts = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) plug_plm_cast_free);
  joiner->open = g_byte_array_new ();
  joiner->open_casts = g_ptr_array_new ();
  joiner->scene = plug_plm_cast_new ();
  joiner->templates = g_hash_table_new_full (NULL, NULL, NULL, free_template);
  return joiner;
}

void
plug_plm_joiner_free (PlugPlmJoiner *joiner)
{
  g_hash_table_unref (joiner->casts);
  g_queue_clear_full (&joiner->done, (GDestroyNotify) g_bytes_unref);
  g_byte_array_unref (joiner->open);
  g_ptr_array_unref (joiner->open_casts);
  plug_plm_cast_free (joiner->scene);
  g_queue_clear_full (&joiner->waiting, (GDestroyNotify) plug_plm_packet_free);
  g_hash_table_unref (joiner->templates);
  g_free (joiner);
}

static void
close_frame (PlugPlmJoiner *joiner)
{
  GByteArray *open = joiner->open;

  if (open->len > 0)
    g_queue_push_tail (&joiner->done,
        plug_plm_sample_new (joiner->open_time, PLUG_UNITY_FRAME_URL, open->data, open->len));
  g_byte_array_set_size (open, 0);
  g_ptr_array_set_size (joiner->open_casts, 0);
}

/* Takes @frame. Frames of different streams share a Frame if they have the same time. */
static void
put_changes (PlugPlmJoiner *joiner, PlugPlmCast *cast, PlugPlmPacket *frame)
{
  if (frame->time != joiner->open_time || g_ptr_array_find (joiner->open_casts, cast, NULL))
    close_frame (joiner);
  if (joiner->open->len == 0)
    plug_put_varint (joiner->open, PLUG_UNITY_FRAME_NUMBER, ++joiner->n_opened & G_MAXINT32);
  joiner->open_time = frame->time;
  g_ptr_array_add (joiner->open_casts, cast);
  plug_plm_cast_set_frame (cast, frame->setup->header, frame->data);
  plug_plm_cast_put_changes (cast, joiner->open);
  plug_plm_packet_free (frame);
}

static guint64
first_waiting_time (PlugPlmJoiner *joiner)
{
  const PlugPlmPacket *first = g_queue_peek_head (&joiner->waiting);

  return first != NULL ? first->time : PLUG_PLM_NO_TIME;
}

static PlugPlmPacket *
pop_waiting (PlugPlmJoiner *joiner)
{
  PlugPlmPacket *frame = g_queue_pop_head (&joiner->waiting);

  joiner->waiting_size -= g_bytes_get_size (frame->data);
  return frame;
}

static void
stop_waiting_before (PlugPlmJoiner *joiner, guint64 time)
{
  while (first_waiting_time (joiner) < time || joiner->waiting_size > MAX_WAITING_SIZE)
    put_changes (joiner, joiner->scene, pop_waiting (joiner));
}

void
plug_plm_joiner_add_frame (
    PlugPlmJoiner *joiner, gconstpointer stream, PlugPlmPacket *frame, gboolean awaits_rest)
{
  if (awaits_rest && joiner->scene_stream == NULL)
    joiner->scene_stream = stream;
  if (stream == joiner->scene_stream) {
    g_queue_push_tail (&joiner->waiting, frame);
    joiner->waiting_size += g_bytes_get_size (frame->data);
    stop_waiting_before (joiner, frame->time - MIN (frame->time, MAX_WAITING_TIME));
    return;
  }
  if (!g_hash_table_contains (joiner->casts, stream))
    g_hash_table_insert (joiner->casts, (gpointer) stream, plug_plm_cast_new ());
  put_changes (joiner, g_hash_table_lookup (joiner->casts, stream), frame);
}

/* Makes the frame at @time current. If there is none, the one before stays so. */
static void
claim_frame (PlugPlmJoiner *joiner, guint64 time)
{
  if (time != PLUG_PLM_NO_TIME)
    joiner->scene_time = MAX (joiner->scene_time, time);
  time = joiner->scene_time;
  stop_waiting_before (joiner, time - MIN (time, PLUG_PLM_JOIN_TOLERANCE));
  close_frame (joiner);
  if (first_waiting_time (joiner) <= time + PLUG_PLM_JOIN_TOLERANCE) {
    g_autoptr (PlugPlmPacket) frame = pop_waiting (joiner);

    plug_plm_cast_set_frame (joiner->scene, frame->setup->header, frame->data);
  }
}

static void
define_template (PlugPlmJoiner *joiner, guint number, PlugCursor any)
{
  Template *template = g_new0 (Template, 1);

  template->any = g_bytes_new (any.at, plug_cursor_left (&any));
  template->url = plug_find_field (plug_cursor_from_bytes (template->any), PLUG_UNITY_ANY_URL);
  template->value = plug_find_field (plug_cursor_from_bytes (template->any), PLUG_UNITY_ANY_VALUE);
  template->kind = plug_unity_kind (template->url);
  if (template->kind == PLUG_UNITY_TRANSFORM_UPDATE || template->kind >= PLUG_UNITY_SHAPE_LIST)
    template->actor = plug_plm_cast_adopt (joiner->scene, template->kind, template->value);
  g_hash_table_insert (joiner->templates, GUINT_TO_POINTER (number), template);
}

static void
put_template (PlugPlmJoiner *joiner, guint number, GByteArray *out)
{
  const Template *template = g_hash_table_lookup (joiner->templates, GUINT_TO_POINTER (number));

  /* The template was lost, or its object has been selected away. */
  if (template == NULL || (template->actor != NULL && !plug_plm_actor_has_pose (template->actor))) {
    joiner->lacks_history = TRUE;
  } else if (template->actor == NULL) {
    plug_put_bytes (out, PLUG_UNITY_FRAME_ITEM, plug_cursor_from_bytes (template->any));
  } else {
    guint any = plug_begin_field (out, PLUG_UNITY_FRAME_ITEM);

    plug_put_bytes (out, PLUG_UNITY_ANY_URL, template->url);

    guint value = plug_begin_field (out, PLUG_UNITY_ANY_VALUE);

    plug_plm_cast_fill (joiner->scene, template->actor, template->kind, template->value,
        !joiner->lacks_history, out);
    plug_end_field (out, value);
    plug_end_field (out, any);
  }
}

static gboolean
next_item (PlugCursor *message, PlugCursor *item)
{
  PlugField field;

  while (plug_cursor_field (message, &field)) {
    *item = field.content;
    if (plug_field_is (&field, PLUG_SCENE_FRAME_ITEMS, PLUG_WIRE_BYTES))
      return TRUE;
  }
  return FALSE;
}

/* The items that stand in for templates, as cursors by their place in the Frame. */
static GHashTable *
find_overruled (PlugCursor message)
{
  GHashTable *items = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  PlugField field;

  while (plug_cursor_field (&message, &field)) {
    if (!plug_field_is (&field, PLUG_SCENE_FRAME_OVERRULED, PLUG_WIRE_BYTES))
      continue;

    guint place = (guint) plug_find_varint (field.content, PLUG_OVERRULED_PLACE);
    PlugCursor item = plug_find_field (field.content, PLUG_OVERRULED_ITEM);

    g_hash_table_insert (items, GUINT_TO_POINTER (place), g_memdup2 (&item, sizeof item));
  }
  return items;
}

static gboolean
put_items (PlugPlmJoiner *joiner, PlugCursor message, GByteArray *out, GError **error)
{
  g_autoptr (GHashTable) overruled = find_overruled (message);
  PlugCursor steps = plug_find_field (message, PLUG_SCENE_FRAME_STEPS);
  guint next_new = (guint) plug_find_varint (message, PLUG_SCENE_FRAME_FIRST_TEMPLATE);
  guint number = G_MAXUINT;
  PlugCursor item;

  for (guint place = 0; plug_cursor_left (&steps) > 0; place++) {
    const PlugCursor *original = g_hash_table_lookup (overruled, GUINT_TO_POINTER (place));
    guint64 step = plug_cursor_varint (&steps);

    if (steps.failed || (step < PLUG_STEP_KNOWN_TEMPLATE && !next_item (&message, &item)))
      return plug_fail (error, PLUG_ERROR_INVALID, "a SceneFrame is malformed");
    if (out->len > PLUG_MAX_RECORD_SIZE)
      return plug_fail (error, PLUG_ERROR_LIMIT, "a Frame is larger than the limit of 256 MiB");

    if (step == PLUG_STEP_ITEM) {
      plug_put_bytes (out, PLUG_UNITY_FRAME_ITEM, item);
      continue;
    }
    if (step == PLUG_STEP_NEW_TEMPLATE)
      define_template (joiner, number = next_new++, item);
    else
      number += 1 + (guint) plug_unzigzag (step - PLUG_STEP_KNOWN_TEMPLATE);
    if (original != NULL)
      plug_put_bytes (out, PLUG_UNITY_FRAME_ITEM, *original);
    else
      put_template (joiner, number, out);
  }
  return TRUE;
}

gboolean
plug_plm_joiner_add_rest (PlugPlmJoiner *joiner, const PlugPlmSample *scene_frame, GError **error)
{
  PlugCursor message = scene_frame->payload;
  PlugCursor fields = plug_find_field (message, PLUG_SCENE_FRAME_REST);
  PlugCursor url = plug_find_field (message, PLUG_SCENE_FRAME_TYPE_URL);
  g_autofree char *own_url = g_strndup ((const char *) url.at, plug_cursor_left (&url));
  g_autoptr (GByteArray) out = g_byte_array_new ();

  claim_frame (joiner, scene_frame->time);
  joiner->has_first |= plug_find_varint (message, PLUG_SCENE_FRAME_IS_FIRST) != 0;
  joiner->lacks_history |= !joiner->has_first;

  g_byte_array_append (out, fields.at, plug_cursor_left (&fields));
  if (!put_items (joiner, message, out, error))
    return FALSE;
  /* The start was cut off or a batch was lost, so the reader needs to be told more. */
  if (joiner->lacks_history)
    plug_plm_cast_put_changes (joiner->scene, out);
  g_queue_push_tail (&joiner->done,
      plug_plm_sample_new (scene_frame->time, *own_url != '\0' ? own_url : PLUG_UNITY_FRAME_URL,
          out->data, out->len));
  return TRUE;
}

void
plug_plm_joiner_flush (PlugPlmJoiner *joiner, gboolean is_end)
{
  if (is_end)
    stop_waiting_before (joiner, PLUG_PLM_NO_TIME);
  close_frame (joiner);
}

GBytes *
plug_plm_joiner_take (PlugPlmJoiner *joiner)
{
  return g_queue_pop_head (&joiner->done);
}

gboolean
plug_plm_joiner_lacks_history (const PlugPlmJoiner *joiner)
{
  return joiner->lacks_history;
}

#include "plume/joiner.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "plm/messages.h"
#include "plume/steps.h"
#include "plume/unity-objects.h"

/* Frames stop waiting for their SceneFrames when there is this much of them. */
#define MAX_WAITING_TIME ((guint64) 10 * PLUG_SECOND)
#define MAX_WAITING_SIZE (64 << 20)

typedef struct {
  GBytes *any;
  PlugCursor url;
  PlugCursor value;
  PlugUnityKind kind;
  PlugUnityObject *object; /* or NULL */
} Template;

typedef struct {
  PlugPlmSceneOutput *output;
  GHashTable *objects_by_stream; /* of PlugUnityObjects */

  /* The Frame that is being built from raw frames that have no SceneFrame. */
  GByteArray *open;
  guint64 open_time;
  GPtrArray *open_streams; /* the PlugUnityObjects that have added to it */
  guint n_opened;

  /* The stream that has SceneFrames. */
  gconstpointer scene_stream;
  PlugUnityObjects *scene;
  GQueue waiting; /* of PlugPacket */
  gsize waiting_size;
  guint64 scene_time;
  GHashTable *templates; /* by number */
  gboolean has_first;
  gboolean is_edited;     /* the raw frames have changes that no SceneFrame lists */
  gboolean has_damage;    /* a gap or an untracked object has caused such changes */
  gboolean lacks_history; /* a SceneFrame has needed another, or a pose, that never came */
} Joiner;

static void
free_template (gpointer template)
{
  g_bytes_unref (((Template *) template)->any);
  g_free (template);
}

static gpointer
joiner_new (PlugPlmSceneOutput *output)
{
  Joiner *joiner = g_new0 (Joiner, 1);

  joiner->output = output;
  joiner->objects_by_stream =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) plug_unity_objects_free);
  joiner->open = g_byte_array_new ();
  joiner->open_streams = g_ptr_array_new ();
  joiner->scene = plug_unity_objects_new ();
  joiner->templates = g_hash_table_new_full (NULL, NULL, NULL, free_template);
  return joiner;
}

static void
joiner_free (gpointer state)
{
  Joiner *joiner = state;

  g_hash_table_unref (joiner->objects_by_stream);
  g_byte_array_unref (joiner->open);
  g_ptr_array_unref (joiner->open_streams);
  plug_unity_objects_free (joiner->scene);
  g_queue_clear_full (&joiner->waiting, (GDestroyNotify) plug_packet_free);
  g_hash_table_unref (joiner->templates);
  g_free (joiner);
}

static void
begin_stream (gpointer state, const PlugSetup *setup)
{
  GQueue *warnings = &((Joiner *) state)->output->warnings;

  if (plug_encoding_kind (setup->encoding) == PLUG_STREAM_AUDIO)
    g_queue_push_tail (warnings,
        g_strdup_printf (
            "the audio \"%s\" is in the file, but PLUME's tools will not see it", setup->name));
  else if (setup->header != NULL && plug_unity_objects_loses_names (setup->header))
    g_queue_push_tail (warnings,
        g_strdup_printf ("the values of \"%s\" become blend shapes, which PLUME numbers but "
                         "does not name",
            setup->name));
}

static void
close_frame (Joiner *joiner)
{
  GByteArray *open = joiner->open;

  if (open->len > 0)
    g_queue_push_tail (&joiner->output->records,
        plug_plm_sample_new (joiner->open_time, PLUG_UNITY_FRAME_URL, open->data, open->len));
  g_byte_array_set_size (open, 0);
  g_ptr_array_set_size (joiner->open_streams, 0);
}

/* Whether the SceneFrames create every object, but do not list every change. */
static gboolean
is_described (const Joiner *joiner)
{
  return (joiner->is_edited || joiner->has_damage) && !joiner->lacks_history;
}

/* Takes @frame, which may be a gap. Frames of different streams share a Frame if they have the same
 * time. */
static void
put_changes (Joiner *joiner, PlugUnityObjects *objects, PlugPacket *frame)
{
  if (frame->time != joiner->open_time || g_ptr_array_find (joiner->open_streams, objects, NULL))
    close_frame (joiner);
  if (joiner->open->len == 0) {
    plug_put_varint (joiner->open, PLUG_UNITY_FRAME_NUMBER, ++joiner->n_opened & G_MAXINT32);
    if (objects != joiner->scene)
      plug_put_varint (joiner->open, PLUG_UNITY_FRAME_REPEATS_STATE, TRUE);
  }
  joiner->open_time = frame->time;
  g_ptr_array_add (joiner->open_streams, objects);
  if (frame->data != NULL)
    plug_unity_objects_set_frame (objects, frame->setup->header, frame->data);
  else
    plug_unity_objects_set_gap (objects);
  /* A recording's Frames come back as they were. */
  if (objects != joiner->scene)
    plug_unity_objects_repeat_if_due (objects, frame->time);
  plug_unity_objects_put_changes (
      objects, objects == joiner->scene && is_described (joiner), joiner->open);
  plug_packet_free (frame);
}

static guint64
first_waiting_time (Joiner *joiner)
{
  const PlugPacket *first = g_queue_peek_head (&joiner->waiting);

  return first != NULL ? first->time : PLUG_NO_TIME;
}

static PlugPacket *
pop_waiting (Joiner *joiner)
{
  PlugPacket *frame = g_queue_pop_head (&joiner->waiting);

  joiner->waiting_size -= g_bytes_get_size (frame->data);
  return frame;
}

static void
stop_waiting_before (Joiner *joiner, guint64 time)
{
  while (first_waiting_time (joiner) < time || joiner->waiting_size > MAX_WAITING_SIZE)
    put_changes (joiner, joiner->scene, pop_waiting (joiner));
}

static void
flush (gpointer state, gboolean is_end)
{
  if (is_end)
    stop_waiting_before (state, PLUG_NO_TIME);
  close_frame (state);
}

/* Takes @gap. All animation becomes one scene, so the gap of one stream among several switches off
 * that stream's objects. */
static void
add_gap (Joiner *joiner, gconstpointer stream, PlugPacket *gap)
{
  gboolean is_alone = joiner->output->n_tracks[PLUG_STREAM_ANIMATION] == 1;
  gboolean is_scene = stream == joiner->scene_stream;
  PlugUnityObjects *objects =
      is_scene ? joiner->scene : g_hash_table_lookup (joiner->objects_by_stream, stream);

  if (is_alone || is_scene)
    flush (joiner, TRUE);
  if (is_alone)
    g_queue_push_tail (&joiner->output->records,
        plug_plm_scene_gap_record_new (gap->time, plug_span_end (0, gap->duration), FALSE));
  joiner->has_damage |= is_scene;
  if (!is_alone && objects != NULL)
    put_changes (joiner, objects, gap);
  else
    plug_packet_free (gap);
}

static void
add_frame (gpointer state, gconstpointer stream, PlugPacket *frame)
{
  Joiner *joiner = state;

  if (joiner->scene_stream == NULL && joiner->output->n_tracks[PLUG_STREAM_SAMPLES] > 0 &&
      plug_plm_header_is_scene (frame->setup->header))
    joiner->scene_stream = stream;
  if (frame->data == NULL) {
    add_gap (joiner, stream, frame);
    return;
  }
  if (stream == joiner->scene_stream) {
    joiner->has_damage |=
        plug_header_get_metadata (frame->setup->header, PLUG_UNITY_UNTRACKED_KEY) != NULL;
    g_queue_push_tail (&joiner->waiting, frame);
    joiner->waiting_size += g_bytes_get_size (frame->data);
    stop_waiting_before (joiner, frame->time - MIN (frame->time, MAX_WAITING_TIME));
    return;
  }
  if (!g_hash_table_contains (joiner->objects_by_stream, stream))
    g_hash_table_insert (joiner->objects_by_stream, (gpointer) stream, plug_unity_objects_new ());
  put_changes (joiner, g_hash_table_lookup (joiner->objects_by_stream, stream), frame);
}

/* Makes the raw frame at @time current. If there is none, the one before stays current. */
static void
use_frame_at (Joiner *joiner, guint64 time)
{
  if (time != PLUG_NO_TIME)
    joiner->scene_time = MAX (joiner->scene_time, time);
  time = joiner->scene_time;
  stop_waiting_before (joiner, time - MIN (time, PLUG_PLM_JOIN_TOLERANCE));
  close_frame (joiner);
  if (first_waiting_time (joiner) <= time + PLUG_PLM_JOIN_TOLERANCE) {
    g_autoptr (PlugPacket) frame = pop_waiting (joiner);

    plug_unity_objects_set_frame (joiner->scene, frame->setup->header, frame->data);
  }
}

static void
define_template (Joiner *joiner, guint number, PlugCursor any)
{
  Template *template = g_new0 (Template, 1);

  template->any = plug_cursor_dup_bytes (any);
  template->url = plug_find_field (plug_cursor_from_bytes (template->any), PLUG_UNITY_ANY_URL);
  template->value = plug_find_field (plug_cursor_from_bytes (template->any), PLUG_UNITY_ANY_VALUE);
  template->kind = plug_unity_kind (template->url);
  if (template->kind == PLUG_UNITY_TRANSFORM_UPDATE || template->kind >= PLUG_UNITY_SHAPE_LIST)
    template->object = plug_unity_objects_adopt (joiner->scene, template->kind, template->value);
  g_hash_table_insert (joiner->templates, GUINT_TO_POINTER (number), template);
}

static void
put_template (Joiner *joiner, guint number, GByteArray *out)
{
  const Template *template = g_hash_table_lookup (joiner->templates, GUINT_TO_POINTER (number));

  /* The template was lost, or its object was left out by a selection. */
  if (template == NULL ||
      (template->object != NULL && !plug_unity_object_has_pose (template->object))) {
    joiner->lacks_history = TRUE;
  } else if (template->object == NULL) {
    plug_put_bytes (out, PLUG_UNITY_FRAME_ITEM, plug_cursor_from_bytes (template->any));
  } else {
    guint any = plug_begin_field (out, PLUG_UNITY_FRAME_ITEM);

    plug_put_bytes (out, PLUG_UNITY_ANY_URL, template->url);

    guint value = plug_begin_field (out, PLUG_UNITY_ANY_VALUE);

    plug_unity_objects_fill (joiner->scene, template->object, template->kind, template->value,
        !joiner->lacks_history, out);
    plug_end_field (out, value);
    plug_end_field (out, any);
  }
}

static gboolean
put_items (Joiner *joiner, PlugCursor message, GByteArray *out, GError **error)
{
  g_auto (PlugPlumeSteps) steps = plug_plume_steps_init (message);

  while (plug_plume_steps_has_next (&steps)) {
    if (!plug_plume_steps_next (&steps, error))
      return FALSE;
    if (out->len > PLUG_MAX_RECORD_SIZE)
      return plug_fail (error, PLUG_ERROR_LIMIT, "a Frame is larger than the limit of 256 MiB");

    if (steps.kind == PLUG_STEP_ITEM) {
      plug_unity_objects_note_item (joiner->scene, steps.item);
      plug_put_bytes (out, PLUG_UNITY_FRAME_ITEM, steps.item);
      continue;
    }
    if (steps.kind == PLUG_STEP_NEW_TEMPLATE)
      define_template (joiner, steps.number, steps.item);
    if (steps.original != NULL)
      plug_put_bytes (out, PLUG_UNITY_FRAME_ITEM, *steps.original);
    else
      put_template (joiner, steps.number, out);
  }
  return TRUE;
}

static gboolean
add_scene_frame (Joiner *joiner, const PlugPlmSample *scene_frame, GError **error)
{
  PlugCursor message = scene_frame->payload;
  PlugCursor fields = plug_find_field (message, PLUG_SCENE_FRAME_REST);
  PlugCursor url = plug_find_field (message, PLUG_SCENE_FRAME_TYPE_URL);
  g_autofree char *own_url = g_strndup ((const char *) url.at, plug_cursor_left (&url));
  g_autoptr (GByteArray) out = g_byte_array_new ();

  use_frame_at (joiner, scene_frame->time);
  joiner->is_edited |= plug_find_varint (message, PLUG_SCENE_FRAME_IS_FIRST_EDITED) != 0;
  joiner->has_first |=
      joiner->is_edited || plug_find_varint (message, PLUG_SCENE_FRAME_IS_FIRST) != 0;
  joiner->lacks_history |= !joiner->has_first;

  g_byte_array_append (out, fields.at, plug_cursor_left (&fields));
  if (!put_items (joiner, message, out, error))
    return FALSE;
  /* After an edit or a loss, the templates do not cover every change. */
  if (joiner->is_edited || joiner->has_damage || joiner->lacks_history)
    plug_unity_objects_put_changes (joiner->scene, is_described (joiner), out);
  g_queue_push_tail (&joiner->output->records,
      plug_plm_sample_new (scene_frame->time, *own_url != '\0' ? own_url : PLUG_UNITY_FRAME_URL,
          out->data, out->len));
  return TRUE;
}

static gboolean
add_sample (gpointer state, const PlugPlmSample *sample, GBytes *record, GError **error)
{
  Joiner *joiner = state;
  gboolean lacked_history = joiner->lacks_history;

  if (!plug_plm_sample_is (sample, PLUG_PLM_TYPE_SCENE_FRAME)) {
    close_frame (joiner);
    g_queue_push_tail (&joiner->output->records, g_bytes_ref (record));
    return TRUE;
  }
  if (!add_scene_frame (joiner, sample, error))
    return FALSE;
  if (joiner->lacks_history && !lacked_history)
    g_queue_push_tail (&joiner->output->warnings,
        g_strdup ("part of the scene's history is missing: its objects keep their names and "
                  "poses, but may lose their meshes and other components"));
  return TRUE;
}

const PlugPlmSceneEncoder plug_plume_joiner = {
  .create = joiner_new,
  .free = joiner_free,
  .begin_stream = begin_stream,
  .add_frame = add_frame,
  .add_sample = add_sample,
  .flush = flush,
};

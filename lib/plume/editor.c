#include "plume/editor.h"

#include "base/containers.h"
#include "plm/messages.h"
#include "plume/state.h"
#include "plume/steps.h"

/* Past this, the templates that were sent are forgotten and numbered from 0 again. */
#define MAX_TEMPLATES_SIZE (64 << 20)

/* No template has this number. Using it tells a reader that history is missing. */
#define LOST_TEMPLATE G_MAXINT32

typedef struct {
  GBytes *any;
  gboolean is_template;
  GBytes *original; /* the whole item that stands in for a template, or NULL */
} Item;

struct _PlugPlumeSceneEditor {
  GHashTable *dropped;   /* the GUIDs of nodes that are gone; NULL if the frames are as recorded */
  GHashTable *templates; /* of the input, by number; NULL if about a dropped node */

  /* What has been added since the last pop. The latest SceneFrame is in @items, and earlier ones
   * are merged in @state. So a lone SceneFrame keeps its items unchanged. */
  guint n_added;
  GBytes *latest;
  GArray *items;
  PlugPlumeState *state;
  gboolean is_first;
  gboolean is_edited;
  gboolean lacks_template;

  GHashTable *numbers; /* of the output's templates, by their bytes */
  gsize templates_size;

  /* While a SceneFrame is written. */
  GByteArray *message;
  GByteArray *steps;
  guint last_number;
};

static void
clear_item (gpointer data)
{
  Item *item = data;

  g_bytes_unref (item->any);
  g_bytes_unref (item->original);
}

PlugPlumeSceneEditor *
plug_plume_scene_editor_new (void)
{
  PlugPlumeSceneEditor *editor = g_new0 (PlugPlumeSceneEditor, 1);

  editor->templates = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_bytes_unref);
  editor->items = plug_array_new (sizeof (Item), clear_item);
  editor->state = plug_plume_state_new ();
  editor->numbers =
      g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, NULL);
  editor->message = g_byte_array_new ();
  editor->steps = g_byte_array_new ();
  return editor;
}

void
plug_plume_scene_editor_free (PlugPlumeSceneEditor *editor)
{
  g_clear_pointer (&editor->dropped, g_hash_table_unref);
  g_hash_table_unref (editor->templates);
  g_bytes_unref (editor->latest);
  g_array_unref (editor->items);
  plug_plume_state_free (editor->state);
  g_hash_table_unref (editor->numbers);
  g_byte_array_unref (editor->message);
  g_byte_array_unref (editor->steps);
  g_free (editor);
}

void
plug_plume_scene_editor_follow (
    PlugPlumeSceneEditor *editor, const PlugHeader *before, const PlugHeader *after)
{
  g_return_if_fail (editor->dropped == NULL);

  editor->dropped = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < before->n_nodes; i++) {
    if (before->nodes[i].id != NULL)
      g_hash_table_add (editor->dropped, g_strdup (before->nodes[i].id));
  }
  for (guint i = 0; i < after->n_nodes; i++) {
    if (after->nodes[i].id != NULL)
      g_hash_table_remove (editor->dropped, after->nodes[i].id);
  }
}

static GBytes *
copy_without_parent (PlugCursor url, PlugCursor update)
{
  GByteArray *out = g_byte_array_new ();

  plug_put_bytes (out, PLUG_UNITY_ANY_URL, url);

  guint value = plug_begin_field (out, PLUG_UNITY_ANY_VALUE);

  plug_put_fields_except (out, update, PLUG_UNITY_PARENT, PLUG_UNITY_PARENT);
  plug_end_field (out, value);
  return g_byte_array_free_to_bytes (out);
}

/* @any without its references to dropped nodes, or NULL if it is about one. Where a parent is
 * dropped, the raw frames give the new parent. */
static GBytes *
select_item (const PlugPlumeSceneEditor *editor, PlugCursor any)
{
  if (editor->dropped == NULL)
    return plug_cursor_dup_bytes (any);

  PlugCursor url = plug_find_field (any, PLUG_UNITY_ANY_URL);
  PlugCursor value = plug_find_field (any, PLUG_UNITY_ANY_VALUE);
  PlugUnityKind kind = plug_unity_kind (url);
  PlugUnityGuid guid;

  if (plug_unity_find_transform (kind, value, guid) &&
      g_hash_table_contains (editor->dropped, guid))
    return NULL;
  if (kind == PLUG_UNITY_TRANSFORM_UPDATE && plug_unity_find_parent (value, guid) &&
      g_hash_table_contains (editor->dropped, guid))
    return copy_without_parent (url, value);
  return plug_cursor_dup_bytes (any);
}

static void
add_step (PlugPlumeSceneEditor *editor, const PlugPlumeSteps *steps)
{
  gpointer number = GUINT_TO_POINTER (steps->number);
  Item item = { .is_template = steps->kind != PLUG_STEP_ITEM };
  gpointer template = NULL;

  if (steps->kind == PLUG_STEP_NEW_TEMPLATE)
    g_hash_table_insert (editor->templates, number, select_item (editor, steps->item));
  if (!item.is_template)
    item.any = select_item (editor, steps->item);
  else if (!g_hash_table_lookup_extended (editor->templates, number, NULL, &template))
    editor->lacks_template = TRUE;
  else if (template != NULL)
    item.any = g_bytes_ref (template);
  if (item.any == NULL)
    return;
  if (item.is_template && steps->original != NULL && editor->dropped == NULL)
    item.original = plug_cursor_dup_bytes (*steps->original);
  g_array_append_val (editor->items, item);
}

static void
move_items_to_state (PlugPlumeSceneEditor *editor)
{
  PLUG_FOR_ELEMENTS (const Item, item, editor->items)
    plug_plume_state_add (editor->state, editor->n_added, item->any, item->is_template);
  g_array_set_size (editor->items, 0);
}

gboolean
plug_plume_scene_editor_add (
    PlugPlumeSceneEditor *editor, const PlugPlmSample *scene_frame, GError **error)
{
  PlugCursor message = scene_frame->payload;
  g_auto (PlugPlumeSteps) steps = plug_plume_steps_init (message);

  move_items_to_state (editor);
  editor->n_added++;
  g_bytes_unref (editor->latest);
  editor->latest = plug_cursor_dup_bytes (message);
  editor->is_first |= plug_find_varint (message, PLUG_SCENE_FRAME_IS_FIRST) != 0;
  editor->is_edited |= plug_find_varint (message, PLUG_SCENE_FRAME_IS_FIRST_EDITED) != 0;
  while (plug_plume_steps_has_next (&steps)) {
    if (!plug_plume_steps_next (&steps, error))
      return FALSE;
    add_step (editor, &steps);
  }
  return TRUE;
}

static void
put_known_template (PlugPlumeSceneEditor *editor, guint number)
{
  gint32 jump = (gint32) (number - (editor->last_number + 1));

  plug_append_varint (editor->steps, PLUG_STEP_KNOWN_TEMPLATE + plug_zigzag (jump));
  editor->last_number = number;
}

static void
put_item (GBytes *any, gboolean is_template, gpointer user_data)
{
  PlugPlumeSceneEditor *editor = user_data;
  gpointer number;

  if (is_template && g_hash_table_lookup_extended (editor->numbers, any, NULL, &number)) {
    put_known_template (editor, GPOINTER_TO_UINT (number));
    return;
  }
  plug_append_varint (editor->steps, is_template ? PLUG_STEP_NEW_TEMPLATE : PLUG_STEP_ITEM);
  plug_put_bytes (editor->message, PLUG_SCENE_FRAME_ITEMS, plug_cursor_from_bytes (any));
  if (is_template) {
    editor->last_number = g_hash_table_size (editor->numbers);
    editor->templates_size += g_bytes_get_size (any);
    g_hash_table_insert (
        editor->numbers, g_bytes_ref (any), GUINT_TO_POINTER (editor->last_number));
  }
}

static void
put_items (PlugPlumeSceneEditor *editor)
{
  if (editor->n_added > 1)
    move_items_to_state (editor);
  plug_plume_state_drain (editor->state, put_item, editor);
  PLUG_FOR_ELEMENTS (const Item, item, editor->items) {
    if (item->original != NULL)
      put_item (item->original, FALSE, editor);
    else
      put_item (item->any, item->is_template, editor);
  }
  g_array_set_size (editor->items, 0);
  if (editor->lacks_template)
    put_known_template (editor, LOST_TEMPLATE);
}

static void
copy_field (PlugPlumeSceneEditor *editor, guint number)
{
  PlugCursor content = plug_find_field (plug_cursor_from_bytes (editor->latest), number);

  if (plug_cursor_left (&content) > 0)
    plug_put_bytes (editor->message, number, content);
}

GBytes *
plug_plume_scene_editor_pop (PlugPlumeSceneEditor *editor, guint64 time)
{
  GByteArray *message = editor->message;

  if (editor->n_added == 0)
    return NULL;
  if (editor->templates_size > MAX_TEMPLATES_SIZE) {
    g_hash_table_remove_all (editor->numbers);
    editor->templates_size = 0;
  }

  guint first_template = g_hash_table_size (editor->numbers);

  g_byte_array_set_size (message, 0);
  g_byte_array_set_size (editor->steps, 0);
  editor->last_number = G_MAXUINT;
  put_items (editor);
  copy_field (editor, PLUG_SCENE_FRAME_REST);
  copy_field (editor, PLUG_SCENE_FRAME_TYPE_URL);
  if (editor->steps->len > 0)
    plug_put_bytes (message, PLUG_SCENE_FRAME_STEPS, plug_cursor_from_array (editor->steps));
  if (g_hash_table_size (editor->numbers) > first_template)
    plug_put_varint (message, PLUG_SCENE_FRAME_FIRST_TEMPLATE, first_template);
  if (editor->is_edited || (editor->is_first && editor->dropped != NULL))
    plug_put_varint (message, PLUG_SCENE_FRAME_IS_FIRST_EDITED, TRUE);
  else if (editor->is_first)
    plug_put_varint (message, PLUG_SCENE_FRAME_IS_FIRST, TRUE);

  editor->n_added = 0;
  editor->is_first = editor->is_edited = editor->lacks_template = FALSE;
  return plug_plm_sample_new (
      time, PLUG_PLM_URL (PLUG_PLM_TYPE_SCENE_FRAME), message->data, message->len);
}

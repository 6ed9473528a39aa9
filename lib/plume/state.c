#include "plume/state.h"

typedef struct {
  char *key;
  GBytes *any;
  gboolean is_template;
  guint frame;
  GList link;
} Entry;

struct _PlugPlumeState {
  GHashTable *entries; /* by key */
  GQueue order;
};

static void
free_entry (gpointer data)
{
  Entry *entry = data;

  g_free (entry->key);
  g_bytes_unref (entry->any);
  g_free (entry);
}

PlugPlumeState *
plug_plume_state_new (void)
{
  PlugPlumeState *state = g_new0 (PlugPlumeState, 1);

  state->entries = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, free_entry);
  return state;
}

void
plug_plume_state_free (PlugPlumeState *state)
{
  g_hash_table_unref (state->entries);
  g_free (state);
}

static PlugCursor
get_part (GBytes *any, guint number)
{
  return plug_find_field (plug_cursor_from_bytes (any), number);
}

/* The subject's GUID, a mark for templates, and the type's name. */
static char *
make_key (GBytes *any, gboolean is_template)
{
  PlugCursor type = plug_url_type (get_part (any, PLUG_UNITY_ANY_URL));
  PlugCursor subject = plug_find_field (get_part (any, PLUG_UNITY_ANY_VALUE), PLUG_UNITY_SUBJECT);
  PlugUnityGuid guid;

  plug_unity_parse_guid (plug_find_field (subject, PLUG_UNITY_GUID), guid);

  GString *key = g_string_new (guid);

  g_string_append_c (key, is_template ? '+' : ' ');
  g_string_append_len (key, (const char *) type.at, type.end - type.at);
  return g_string_free (key, FALSE);
}

/* The key of a field of an update, or of an entry in a list of blend shape weights. */
static guint
identify (const PlugField *field, gboolean is_weight)
{
  return is_weight ? (guint) plug_find_varint (field->content, PLUG_UNITY_WEIGHT_INDEX)
                   : field->number;
}

/* Appends those fields of @earlier that @later does not set. */
static void
put_unchanged (PlugCursor earlier, PlugCursor later, gboolean are_weights, GByteArray *out)
{
  g_autoptr (GHashTable) changed = g_hash_table_new (NULL, NULL);
  PlugField field;

  while (plug_cursor_field (&later, &field))
    g_hash_table_add (changed, GUINT_TO_POINTER (identify (&field, are_weights)));
  for (const guint8 *start = earlier.at; plug_cursor_field (&earlier, &field); start = earlier.at) {
    if (!g_hash_table_contains (changed, GUINT_TO_POINTER (identify (&field, are_weights))))
      g_byte_array_append (out, start, earlier.at - start);
  }
}

static GBytes *
merge_updates (GBytes *earlier_any, GBytes *later_any)
{
  PlugCursor url = get_part (later_any, PLUG_UNITY_ANY_URL);
  PlugCursor earlier = get_part (earlier_any, PLUG_UNITY_ANY_VALUE);
  PlugCursor later = get_part (later_any, PLUG_UNITY_ANY_VALUE);
  gboolean has_weights = plug_unity_kind (url) == PLUG_UNITY_SHAPE_LIST;
  GByteArray *out = g_byte_array_new ();
  PlugField field;

  plug_put_bytes (out, PLUG_UNITY_ANY_URL, url);

  guint value = plug_begin_field (out, PLUG_UNITY_ANY_VALUE);
  PlugCursor rest = later;

  for (const guint8 *start = rest.at; plug_cursor_field (&rest, &field); start = rest.at) {
    if (!has_weights || !plug_field_is (&field, PLUG_UNITY_WEIGHT_LIST, PLUG_WIRE_BYTES)) {
      g_byte_array_append (out, start, rest.at - start);
      continue;
    }

    /* A list names only the weights that have changed. */
    guint list = plug_begin_field (out, PLUG_UNITY_WEIGHT_LIST);

    put_unchanged (plug_find_field (earlier, PLUG_UNITY_WEIGHT_LIST), field.content, TRUE, out);
    g_byte_array_append (out, field.content.at, plug_cursor_left (&field.content));
    plug_end_field (out, list);
  }
  put_unchanged (earlier, later, FALSE, out);
  plug_end_field (out, value);
  return g_byte_array_free_to_bytes (out);
}

static void
remove_entry (PlugPlumeState *state, Entry *entry)
{
  g_queue_unlink (&state->order, &entry->link);
  g_hash_table_remove (state->entries, entry->key);
}

/* A thing that one Frame both creates and destroys is gone, whichever item comes first. So when it
 * is created again in a later Frame, the item that destroyed it must go. */
static void
undo_destruction (PlugPlumeState *state, const char *creation_key, guint frame)
{
  g_autofree char *stem = g_strndup (creation_key, strlen (creation_key) - strlen ("Create"));
  g_autofree char *key = g_strconcat (stem, "Destroy", NULL);
  Entry *destruction = g_hash_table_lookup (state->entries, key);

  if (destruction != NULL && destruction->frame < frame)
    remove_entry (state, destruction);
}

void
plug_plume_state_add (PlugPlumeState *state, guint frame, GBytes *any, gboolean is_template)
{
  Entry *entry = g_new0 (Entry, 1);

  *entry = (Entry){ make_key (any, is_template), NULL, is_template, frame, { .data = entry } };

  Entry *earlier = g_hash_table_lookup (state->entries, entry->key);
  gboolean merges = earlier != NULL && g_str_has_suffix (entry->key, "Update");

  entry->any = merges ? merge_updates (earlier->any, any) : g_bytes_ref (any);
  if (earlier != NULL)
    remove_entry (state, earlier);
  if (g_str_has_suffix (entry->key, "Create"))
    undo_destruction (state, entry->key, frame);
  g_hash_table_insert (state->entries, entry->key, entry);
  g_queue_push_tail_link (&state->order, &entry->link);
}

void
plug_plume_state_drain (PlugPlumeState *state, PlugPlumeItemFunc func, gpointer user_data)
{
  for (Entry *entry; (entry = g_queue_peek_head (&state->order)) != NULL;) {
    func (entry->any, entry->is_template, user_data);
    remove_entry (state, entry);
  }
}

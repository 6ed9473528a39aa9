#include "plume/tables.h"

#include "base/limits.h"
#include "plm/fields.h"
#include "plm/sample.h"

#define TYPE_MARKER "plume.sample.common.Marker"
#define TYPE_INPUT "plume.sample.unity.InputAction"
#define TYPE_EARLY_INPUT "plume.sample.unity.xritk.InputAction"
#define TYPE_LSL_OPEN "plume.sample.lsl.StreamOpen"
#define TYPE_LSL_CLOSE "plume.sample.lsl.StreamClose"
#define TYPE_LSL_SAMPLE "plume.sample.lsl.StreamSample"

enum {
  FIELD_STREAM_ID = 1,
  FIELD_XML_HEADER = 2,
  FIELD_PROTOTYPE_STREAM_ID = 5,
};

typedef struct {
  char *name;
  GPtrArray *channels;
} SignalInfo;

static void
free_table (gpointer data)
{
  PlugTable *table = data;

  g_free (table->name);
  g_ptr_array_unref (table->channels);
  g_free (table);
}

PlugTableList *
plug_table_list_new (void)
{
  PlugTableList *list = g_new (PlugTableList, 1);

  list->tables = g_ptr_array_new_with_free_func (free_table);
  list->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  list->by_stream_id = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  return list;
}

void
plug_table_list_free (PlugTableList *list)
{
  g_hash_table_unref (list->by_stream_id);
  g_hash_table_unref (list->by_name);
  g_ptr_array_unref (list->tables);
  g_free (list);
}

const PlugTable *
plug_table_list_find (const PlugTableList *list, const char *name)
{
  return g_hash_table_lookup (list->by_name, name);
}

static PlugTable *
ensure_table (PlugTableList *list, PlugTableKind kind, const char *name)
{
  PlugTable *table = g_hash_table_lookup (list->by_name, name);

  if (table != NULL)
    return table;
  table = g_new (PlugTable, 1);
  *table = (PlugTable){
    .kind = kind,
    .name = g_strdup (name),
    .start = PLUG_NO_TIME,
    .end = PLUG_NO_TIME,
    .channels = g_ptr_array_new_with_free_func (g_free),
  };
  g_ptr_array_add (list->tables, table);
  g_hash_table_insert (list->by_name, table->name, table);
  return table;
}

/* Whether the current element is @path, which is given from the innermost name outwards. */
static gboolean
is_at (GMarkupParseContext *context, const char *const *path)
{
  const GSList *stack = g_markup_parse_context_get_element_stack (context);

  for (; *path != NULL && stack != NULL && g_str_equal (stack->data, *path); path++)
    stack = stack->next;
  return *path == NULL && stack == NULL;
}

static void
on_xml_element (GMarkupParseContext *context, const char *name, const char **attributes,
    const char **values, gpointer user_data, GError **error)
{
  static const char *const channel[] = { "channel", "channels", "desc", "info", NULL };
  SignalInfo *info = user_data;

  if (is_at (context, channel) && info->channels->len < PLUG_MAX_VALUES)
    g_ptr_array_add (info->channels, NULL);
}

static void
on_xml_text (GMarkupParseContext *context, const char *text, gsize length, gpointer user_data,
    GError **error)
{
  static const char *const name[] = { "name", "info", NULL };
  static const char *const label[] = { "label", "channel", "channels", "desc", "info", NULL };
  SignalInfo *info = user_data;
  char **place = NULL;

  if (is_at (context, name))
    place = &info->name;
  else if (is_at (context, label))
    place = (char **) &info->channels->pdata[info->channels->len - 1];
  if (place != NULL && *place == NULL && length > 0)
    *place = g_strstrip (g_utf8_make_valid (text, (gssize) MIN (length, PLUG_MAX_NAME_SIZE)));
}

/* A signal that closes and opens again goes on in its table. One that shares its name with another
 * that is open gets its number added. */
static PlugTable *
open_signal (PlugTableList *list, const char *id, PlugCursor xml)
{
  static const GMarkupParser parser = { .start_element = on_xml_element, .text = on_xml_text };
  SignalInfo info = { NULL, g_ptr_array_new_with_free_func (g_free) };
  g_autoptr (GMarkupParseContext) context =
      g_markup_parse_context_new (&parser, G_MARKUP_TREAT_CDATA_AS_TEXT, &info, NULL);

  /* What comes before a fault in the XML is still of use. */
  g_markup_parse_context_parse (
      context, (const char *) xml.at, (gssize) plug_cursor_left (&xml), NULL);

  g_autofree char *name =
      g_strconcat ("lsl:", info.name != NULL && *info.name ? info.name : id, NULL);
  g_autofree char *numbered = g_strconcat (name, "#", id, NULL);
  const PlugTable *namesake = plug_table_list_find (list, name);
  gboolean clashes = namesake != NULL && namesake->is_open &&
      namesake != g_hash_table_lookup (list->by_stream_id, id);
  PlugTable *table = ensure_table (list, PLUG_TABLE_LSL, clashes ? numbered : name);

  g_ptr_array_unref (table->channels);
  table->channels = info.channels;
  table->is_open = TRUE;
  g_hash_table_insert (list->by_stream_id, g_strdup (id), table);
  g_free (info.name);
  return table;
}

/* In the samples of PLUME's prototype, the field holds a message with the id inside. */
static char *
dup_stream_id (PlugCursor message)
{
  PlugCursor id = plug_find_field (message, FIELD_STREAM_ID);
  PlugCursor inner = plug_find_field (id, FIELD_PROTOTYPE_STREAM_ID);

  if (plug_cursor_left (&inner) > 0 && !g_ascii_isalnum (*id.at))
    id = inner;
  id.end = id.at + MIN (plug_cursor_left (&id), PLUG_MAX_NAME_SIZE);
  return plug_cursor_dup_text (id);
}

static PlugTable *
sort_signal (PlugTableList *list, const PlugPlmSample *sample)
{
  gboolean opens = plug_plm_sample_is (sample, TYPE_LSL_OPEN);
  gboolean closes = plug_plm_sample_is (sample, TYPE_LSL_CLOSE);

  if (!opens && !closes && !plug_plm_sample_is (sample, TYPE_LSL_SAMPLE))
    return NULL;

  g_autofree char *id = dup_stream_id (sample->payload);
  PlugTable *table = g_hash_table_lookup (list->by_stream_id, id);

  if (opens)
    open_signal (list, id, plug_find_field (sample->payload, FIELD_XML_HEADER));
  else if (!closes)
    return table != NULL ? table : open_signal (list, id, plug_cursor (NULL, 0));
  else if (table != NULL)
    table->is_open = FALSE;
  return NULL;
}

const PlugTable *
plug_table_list_add (PlugTableList *list, const void *data, gsize size)
{
  PlugPlmSample sample;
  PlugTable *table;

  if (!plug_plm_sample_parse (data, size, &sample))
    return NULL;
  if (plug_plm_sample_is (&sample, TYPE_MARKER))
    table = ensure_table (list, PLUG_TABLE_MARKERS, PLUG_TABLE_MARKERS_NAME);
  else if (plug_plm_sample_is (&sample, TYPE_INPUT) ||
      plug_plm_sample_is (&sample, TYPE_EARLY_INPUT))
    table = ensure_table (list, PLUG_TABLE_INPUTS, PLUG_TABLE_INPUTS_NAME);
  else
    table = sort_signal (list, &sample);
  if (table == NULL)
    return NULL;

  table->n_rows++;
  table->n_bytes += size;
  table->start = MIN (table->start, sample.time);
  if (sample.time != PLUG_NO_TIME && (table->end == PLUG_NO_TIME || sample.time > table->end))
    table->end = sample.time;
  return table;
}

gboolean
plug_table_sample_declares (const void *data, gsize size)
{
  PlugPlmSample sample;

  return plug_plm_sample_parse (data, size, &sample) &&
      (plug_plm_sample_is (&sample, TYPE_LSL_OPEN) || plug_plm_sample_is (&sample, TYPE_LSL_CLOSE));
}

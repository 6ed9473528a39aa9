#include "plm/index.h"

#include "base/containers.h"
#include "model/remap.h"

static void
free_stream (gpointer data)
{
  PlugPlmStream *stream = data;

  g_ptr_array_unref (stream->setups);
  g_array_unref (stream->points);
  g_clear_pointer (&stream->packed_points, g_byte_array_unref);
  g_free (stream);
}

static void
free_setup (gpointer setup)
{
  plug_setup_unref (((PlugPlmSetup *) setup)->setup);
  g_free (setup);
}

static int
compare_names (gconstpointer a, gconstpointer b, gpointer user_data)
{
  return strcmp (a, b);
}

PlugPlmIndex *
plug_plm_index_new (void)
{
  PlugPlmIndex *index = g_new0 (PlugPlmIndex, 1);

  index->streams = g_ptr_array_new_with_free_func (free_stream);
  index->sources = plug_array_new (sizeof (PlugPlmSource), (GDestroyNotify) plug_plm_source_clear);
  index->type_counts = g_tree_new_full (compare_names, NULL, g_free, g_free);
  index->setups = g_hash_table_new_full (NULL, NULL, NULL, free_setup);
  index->setup_messages = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
  return index;
}

void
plug_plm_index_free (PlugPlmIndex *index)
{
  g_ptr_array_unref (index->streams);
  g_array_unref (index->sources);
  g_free (index->options);
  g_tree_unref (index->type_counts);
  g_hash_table_unref (index->setups);
  g_ptr_array_unref (index->setup_messages);
  g_free (index);
}

PlugPlmStream *
plug_plm_index_add_stream (PlugPlmIndex *index, PlugStreamKind kind, const char *name)
{
  PlugPlmStream *stream = g_new0 (PlugPlmStream, 1);

  stream->kind = kind;
  stream->place = index->streams->len;
  stream->number = index->n_streams_by_kind[kind]++;
  stream->name = name;
  stream->first_setup = PLUG_PLM_NO_SETUP;
  stream->setups = g_ptr_array_new_with_free_func ((GDestroyNotify) plug_setup_unref);
  stream->start = stream->lost_from = PLUG_NO_TIME;
  stream->points = g_array_new (FALSE, FALSE, sizeof (PlugPlmPoint));
  stream->packed_points = index->is_being_written ? g_byte_array_new () : NULL;
  g_ptr_array_add (index->streams, stream);
  return stream;
}

PlugPlmStream *
plug_plm_index_find_like (const PlugPlmIndex *index, const PlugPlmStream *stream)
{
  for (guint i = 0; index != NULL && i < index->streams->len; i++) {
    if (plug_plm_index_stream (index, i)->first_setup == stream->first_setup)
      return plug_plm_index_stream (index, i);
  }
  return NULL;
}

guint
plug_plm_index_get_setup_number (const PlugPlmIndex *index, const PlugSetup *setup)
{
  GHashTableIter iter;
  gpointer number = NULL;
  gpointer known;

  g_hash_table_iter_init (&iter, index->setups);
  while (g_hash_table_iter_next (&iter, &number, &known)) {
    if (((PlugPlmSetup *) known)->setup == setup)
      break;
  }
  return GPOINTER_TO_UINT (number);
}

guint64
plug_plm_index_duration (const PlugPlmIndex *index)
{
  guint64 duration = 0;

  for (guint i = 0; i < index->streams->len; i++)
    duration = MAX (duration, plug_plm_index_stream (index, i)->end);
  return duration;
}

void
plug_plm_index_copy_sources (PlugPlmIndex *index, const PlugPlmIndex *other)
{
  g_array_set_size (index->sources, 0);
  PLUG_FOR_ELEMENTS (const PlugPlmSource, source, other->sources) {
    PlugPlmSource copy = plug_plm_source_copy (source);

    g_array_append_val (index->sources, copy);
  }
  g_free (index->options);
  index->options = g_strdup (other->options);
}

PlugHeader *
plug_plm_stream_dup_union (const PlugPlmStream *stream, GError **error)
{
  PlugSetup **setups = (PlugSetup **) stream->setups->pdata;
  PlugHeader *merged = plug_header_ref (setups[0]->header);

  for (guint i = 1; i < stream->setups->len && merged != NULL; i++) {
    g_autoptr (PlugHeader) earlier = merged;

    merged = plug_header_union (earlier, setups[i]->header, error);
  }
  return merged;
}

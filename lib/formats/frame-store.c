#include "formats/frame-store.h"

#include "formats/csv/spool.h"

#include <string.h>

typedef struct {
  guint64 time;
  guint64 duration;
  PlugSetup *setup;
  gboolean is_gap;
  float values[];
} Record;

typedef struct {
  guint64 stream;
  guint64 index;
} Place;

struct _PlugFrameStore {
  GPtrArray *streams; /* a PlugSpool of Record for each, or NULL while it is empty */
  PlugSpool *order;   /* of Place */
  GHashTable *setups; /* holds those that the records point to */
  GMutex lock;        /* reading a spool changes it */
};

PlugFrameStore *
plug_frame_store_new (void)
{
  PlugFrameStore *store = g_new (PlugFrameStore, 1);

  store->streams = g_ptr_array_new ();
  store->order = plug_spool_new (sizeof (Place));
  store->setups = g_hash_table_new_full (NULL, NULL, (GDestroyNotify) plug_setup_unref, NULL);
  g_mutex_init (&store->lock);
  return store;
}

void
plug_frame_store_free (PlugFrameStore *store)
{
  for (guint i = 0; i < store->streams->len; i++)
    g_clear_pointer (&store->streams->pdata[i], plug_spool_free);
  g_ptr_array_unref (store->streams);
  plug_spool_free (store->order);
  g_hash_table_unref (store->setups);
  g_mutex_clear (&store->lock);
  g_free (store);
}

gboolean
plug_frame_store_add (PlugFrameStore *store, guint stream, PlugSetup *setup, guint64 time,
    guint64 duration, const float *values, GError **error)
{
  gsize size = setup->header->n_values * sizeof (float);
  /* Rounded up, so that every record is aligned. */
  gsize record_size = sizeof (Record) + (size + 7) / 8 * 8;
  g_autofree Record *record = g_malloc0 (record_size);

  if (stream >= store->streams->len)
    g_ptr_array_set_size (store->streams, (int) stream + 1);
  if (store->streams->pdata[stream] == NULL)
    store->streams->pdata[stream] = plug_spool_new (record_size);
  if (!g_hash_table_contains (store->setups, setup))
    g_hash_table_add (store->setups, plug_setup_ref (setup));

  PlugSpool *spool = store->streams->pdata[stream];

  *record = (Record){ time, duration, setup, values == NULL };
  if (values != NULL)
    memcpy (record->values, values, size);
  plug_spool_append (store->order, &(Place){ stream, plug_spool_length (spool) });
  plug_spool_append (spool, record);
  return plug_spool_check (store->order, error) && plug_spool_check (spool, error);
}

guint64
plug_frame_store_count (const PlugFrameStore *store, int stream)
{
  if (stream < 0)
    return plug_spool_length (store->order);
  if ((guint) stream >= store->streams->len || store->streams->pdata[stream] == NULL)
    return 0;
  return plug_spool_length (store->streams->pdata[stream]);
}

PlugPacket *
plug_frame_store_read (PlugFrameStore *store, int stream, guint64 index, GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&store->lock);
  const Place *place =
      stream < 0 ? plug_spool_read (store->order, index) : &(Place){ stream, index };

  if (!plug_spool_check (store->order, error))
    return NULL;

  PlugSpool *spool = store->streams->pdata[place->stream];
  const Record *record = plug_spool_read (spool, place->index);

  if (!plug_spool_check (spool, error))
    return NULL;

  gsize size = record->setup->header->n_values * sizeof (float);
  PlugPacket *packet = plug_packet_new (record->setup, record->time, record->duration,
      record->is_gap ? NULL : g_bytes_new (record->values, size));

  packet->stream = (guint) place->stream;
  return packet;
}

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

struct _PlugFrameStore {
  GPtrArray *streams; /* a PlugSpool of Record for each, or NULL while it is empty */
  GHashTable *setups; /* holds those that the records point to */
  GMutex lock;        /* reading a spool changes it */
};

/* The next record of a stream. */
typedef struct {
  guint64 index;
  guint64 time;
} Place;

struct _PlugFrameCursor {
  PlugFrameStore *store;
  guint64 stop;
  guint64 n_passed;
  guint64 n_records;
  Place places[]; /* by stream */
};

PlugFrameStore *
plug_frame_store_new (void)
{
  PlugFrameStore *store = g_new (PlugFrameStore, 1);

  store->streams = g_ptr_array_new ();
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
  plug_spool_append (spool, record);
  return plug_spool_check (spool, error);
}

/* PLUG_NO_TIME past the end. This and the next need the lock. */
static guint64
time_at (PlugSpool *spool, guint64 index)
{
  return spool != NULL && index < plug_spool_length (spool)
      ? ((const Record *) plug_spool_read (spool, index))->time
      : PLUG_NO_TIME;
}

static guint64
find_time (PlugSpool *spool, guint64 time)
{
  guint64 low = 0;

  for (guint64 high = spool != NULL ? plug_spool_length (spool) : 0; high - low > 1;) {
    guint64 middle = low + (high - low) / 2;

    if (time_at (spool, middle) <= time)
      low = middle;
    else
      high = middle;
  }
  return low;
}

PlugFrameCursor *
plug_frame_cursor_new (PlugFrameStore *store, int stream, guint64 start, guint64 stop)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&store->lock);
  PlugFrameCursor *cursor =
      g_malloc0 (sizeof (PlugFrameCursor) + store->streams->len * sizeof (Place));

  cursor->store = store;
  cursor->stop = stop;
  for (guint i = 0; i < store->streams->len; i++) {
    PlugSpool *spool = stream < 0 || (guint) stream == i ? store->streams->pdata[i] : NULL;
    guint64 index = start > 0 ? find_time (spool, start) : 0;

    cursor->places[i] = (Place){ index, time_at (spool, index) };
    cursor->n_passed += index;
    cursor->n_records += spool != NULL ? plug_spool_length (spool) : 0;
  }
  return cursor;
}

void
plug_frame_cursor_free (PlugFrameCursor *cursor)
{
  g_free (cursor);
}

gboolean
plug_frame_cursor_has_ended (const PlugFrameCursor *cursor, guint stream)
{
  return stream >= cursor->store->streams->len || cursor->places[stream].time >= cursor->stop;
}

PlugPacket *
plug_frame_cursor_next (PlugFrameCursor *cursor, double *progress, GError **error)
{
  PlugFrameStore *store = cursor->store;
  guint stream = 0;

  for (guint i = 1; i < store->streams->len; i++) {
    if (cursor->places[i].time < cursor->places[stream].time)
      stream = i;
  }
  if (plug_frame_cursor_has_ended (cursor, stream))
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&store->lock);
  PlugSpool *spool = store->streams->pdata[stream];
  Place *place = &cursor->places[stream];
  const Record *record = plug_spool_read (spool, place->index++);

  if (!plug_spool_check (spool, error))
    return NULL;

  gsize size = record->setup->header->n_values * sizeof (float);
  PlugPacket *packet = plug_packet_new (record->setup, record->time, record->duration,
      record->is_gap ? NULL : g_bytes_new (record->values, size));

  packet->stream = stream;
  place->time = time_at (spool, place->index);
  *progress = (double) cursor->n_passed++ / (double) cursor->n_records;
  return packet;
}

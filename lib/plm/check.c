#include "plm/check.h"

#include "base/containers.h"
#include "plm/file.h"
#include "plm/index-records.h"
#include "plm/index-wire.h"
#include "plm/trailer.h"

/* Adds the records to @index as their writer did. Returns FALSE unless they are all there. */
static gboolean
check_records (PlugPlmRecordReader *records, PlugPlmIndex *index, GPtrArray *faults)
{
  g_autoptr (GPtrArray) damage = g_ptr_array_new_with_free_func ((GDestroyNotify) g_error_free);
  g_autoptr (GError) error = NULL;
  guint n_before = faults->len;
  gboolean has_orphans = FALSE;
  gboolean is_empty = TRUE;
  PlugPlmRecord record;
  PlugPlmEntry entry;

  while (
      plug_plm_record_reader_next_intact (records, &record, damage, &error) == PLUG_PLM_READ_OK &&
      plug_plm_index_add (index, &record, &entry, &error)) {
    has_orphans |= entry.role == PLUG_PLM_ROLE_ORPHAN;
    is_empty = FALSE;
  }
  PLUG_FOR_POINTERS (const GError, fault, damage)
    g_ptr_array_add (faults, g_strdup (fault->message));
  if (error != NULL)
    g_ptr_array_add (faults, g_strdup (error->message));
  /* After damage, a spare setup may still make up for the lost one. */
  if (faults->len == n_before && (has_orphans || is_empty))
    g_ptr_array_add (faults, g_strdup (is_empty ? "it holds no record" : PLUG_PLM_ORPHANS_TEXT));
  return faults->len == n_before;
}

static gboolean
is_listed_rightly (const PlugPlmStream *stream, const PlugPlmStream *listed)
{
  if (listed == NULL || listed->start != stream->start || listed->end != stream->end ||
      listed->points->len != stream->points->len)
    return FALSE;
  for (guint i = 0; i < stream->points->len; i++) {
    const PlugPlmPoint *a = plug_plm_stream_point (stream, i);
    const PlugPlmPoint *b = plug_plm_stream_point (listed, i);

    if (a->offset != b->offset || a->time != b->time || a->key_time != b->key_time)
      return FALSE;
  }
  return TRUE;
}

static gboolean
has_same_setups (const PlugPlmIndex *a, const PlugPlmIndex *b)
{
  gboolean is_same = a->setup_messages->len == b->setup_messages->len;

  for (guint i = 0; is_same && i < a->setup_messages->len; i++)
    is_same = g_bytes_equal (a->setup_messages->pdata[i], b->setup_messages->pdata[i]);
  return is_same;
}

/* How the stored @message differs from @found, the index of the records; or NULL. The shorter forms
 * of an index leave out the setups, or the streams too. */
static char *
dup_disagreement (GBytes *message, const PlugPlmIndex *found)
{
  g_autoptr (PlugPlmIndex) listed = plug_plm_index_unpack_times (message);

  if (listed == NULL)
    return g_strdup ("it is malformed, or from a later version of Plug");

  g_autoptr (PlugPlmIndex) whole = plug_plm_index_unpack (message);

  if (whole == NULL || (whole->setup_messages->len > 0 && !has_same_setups (whole, found)))
    return g_strdup ("its descriptions of the streams or sources are wrong");
  if (listed->has_frames != found->has_frames)
    return g_strdup ("it names the wrong layout");
  if (listed->streams->len == 0)
    return NULL;
  if (listed->streams->len != found->streams->len)
    return g_strdup_printf (
        "it lists %u streams, and there are %u", listed->streams->len, found->streams->len);
  PLUG_FOR_POINTERS (const PlugPlmStream, stream, found->streams) {
    if (!is_listed_rightly (stream, plug_plm_index_find_like (listed, stream)))
      return g_strdup_printf ("it has the wrong times or blocks for %s", stream->name);
  }
  return NULL;
}

PlugPlmCover
plug_plm_check (const PlugPlmInput *input, GPtrArray *faults)
{
  g_autoptr (PlugPlmRecordReader) records = plug_plm_record_reader_new (input);
  g_autoptr (PlugPlmIndex) index = plug_plm_index_new ();
  g_autoptr (GBytes) message = NULL;
  g_autoptr (GError) error = NULL;
  static const guint8 header[] = PLUG_PLM_FRAME_HEADER;
  guint8 top[sizeof header] = { 0 };

  if (!plug_plm_input_read_all (input, 0, top, MIN (sizeof top, input->size), &error) ||
      !plug_plm_trailer_read (input, &message, &error)) {
    g_ptr_array_add (faults, g_strdup (error->message));
    return PLUG_PLM_COVER_NOTHING;
  }

  /* One change cannot spoil both ends, so either of them shows that Plug wrote the file. */
  gboolean has_header = memcmp (top, header, sizeof top) == 0;

  if (message != NULL && !has_header)
    g_ptr_array_add (faults, g_strdup ("the LZ4 header, bytes 0 to 6, is not as Plug wrote it"));

  gboolean is_whole = check_records (records, index, faults);

  if (message == NULL && !has_header)
    return records->status.lacks_checksums || !is_whole ? PLUG_PLM_COVER_NOTHING
                                                        : PLUG_PLM_COVER_CONTENT;
  if (is_whole && message == NULL) {
    g_ptr_array_add (faults,
        g_strdup_printf ("the file ends at byte %" G_GUINT64_FORMAT " with no index", input->size));
  } else if (is_whole) {
    g_autofree char *disagreement = dup_disagreement (message, index);

    if (disagreement != NULL)
      g_ptr_array_add (
          faults, g_strconcat ("the index does not agree with the records: ", disagreement, NULL));
  }
  return PLUG_PLM_COVER_ALL;
}

#include "exact/input.h"

#include "base/error.h"
#include "base/limits.h"

/* Two of the largest pieces, or a piece for each of many readers. */
#define CACHE_SIZE (2 * (gsize) PLUG_MAX_PIECE_SIZE)
#define MAX_CACHED 8

#define MAX_NESTING 8

typedef struct {
  guint place;
  GBytes *content;
} Cached;

typedef struct {
  PlugExactFile *file;

  GMutex lock;
  GQueue cache; /* of Cached, from the last that was used */
  gsize cached_size;
} Stored;

guint
plug_exact_file_find_span (const PlugExactFile *file, guint64 offset)
{
  guint low = 0;

  for (guint high = file->spans->len; high - low > 1;) {
    guint middle = low + (high - low) / 2;

    if (plug_exact_file_span (file, middle)->piece.offset <= offset)
      low = middle;
    else
      high = middle;
  }
  return low;
}

/* With the lock held. */
static void
drop_oldest (Stored *stored)
{
  g_autofree Cached *oldest = g_queue_pop_tail (&stored->cache);

  stored->cached_size -= g_bytes_get_size (oldest->content);
  g_bytes_unref (oldest->content);
}

static GBytes *
dup_cached (Stored *stored, guint place)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stored->lock);

  for (GList *link = stored->cache.head; link != NULL; link = link->next) {
    const Cached *cached = link->data;

    if (cached->place == place) {
      g_queue_unlink (&stored->cache, link);
      g_queue_push_head_link (&stored->cache, link);
      return g_bytes_ref (cached->content);
    }
  }
  return NULL;
}

/* Decoding does not hold the lock, so that readers of other pieces go on. */
static GBytes *
decode (Stored *stored, guint place, GError **error)
{
  const PlugExactSpan *span = plug_exact_file_span (stored->file, place);
  g_autoptr (GError) failure = NULL;
  GBytes *content = plug_exact_file_decode (stored->file, place, &failure);

  /* Any other failure, as of a disk or with a method from a later version, is not damage. */
  if (g_error_matches (failure, PLUG_ERROR, PLUG_ERROR_INVALID)) {
    stored->file->has_bad_piece |= !span->is_lost;
    g_propagate_error (
        error, plug_plm_loss_error_new (failure->message, span->piece.offset + span->piece.size));
    return NULL;
  }
  if (!plug_pass_error (error, &failure))
    return NULL;

  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&stored->lock);

  g_queue_push_head (
      &stored->cache, g_memdup2 (&(Cached){ place, g_bytes_ref (content) }, sizeof (Cached)));
  stored->cached_size += g_bytes_get_size (content);
  while (stored->cached_size > CACHE_SIZE || stored->cache.length > MAX_CACHED)
    drop_oldest (stored);
  return content;
}

static gssize
read_stored (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  Stored *stored = source;

  if (offset >= stored->file->original->content.size)
    return 0;

  guint place = plug_exact_file_find_span (stored->file, offset);
  const PlugPiece *piece = &plug_exact_file_span (stored->file, place)->piece;
  g_autoptr (GBytes) content = dup_cached (stored, place);

  if (content == NULL && (content = decode (stored, place, error)) == NULL)
    return -1;
  size = MIN (size, piece->offset + piece->size - offset);
  memcpy (out, (const guint8 *) g_bytes_get_data (content, NULL) + (offset - piece->offset), size);
  return (gssize) size;
}

static void
stored_free (gpointer source)
{
  Stored *stored = source;

  while (stored->cache.length > 0)
    drop_oldest (stored);
  g_mutex_clear (&stored->lock);
  plug_exact_file_unref (stored->file);
  g_free (stored);
}

void
plug_exact_input_init (PlugPlmInput *input, PlugExactFile *file)
{
  Stored *stored = g_new0 (Stored, 1);

  stored->file = plug_exact_file_ref (file);
  g_mutex_init (&stored->lock);
  *input = (PlugPlmInput){ read_stored, stored, stored_free, file->original->content.size,
    file->input.path };
}

PlugExactFile *
plug_exact_input_get_file (const PlugPlmInput *input)
{
  return input->read == read_stored ? ((Stored *) input->source)->file : NULL;
}

PlugExactFile *
plug_exact_input_unwrap (PlugPlmInput *input, GError **error)
{
  g_autoptr (PlugExactFile) outermost = NULL;

  for (guint depth = 0; depth < MAX_NESTING; depth++) {
    g_autoptr (PlugExactFile) file = plug_exact_file_open (input, error);

    *input = (PlugPlmInput){ 0 };
    if (file == NULL)
      return NULL;
    if (outermost == NULL)
      outermost = plug_exact_file_ref (file);
    plug_exact_input_init (input, file);
    if (g_strcmp0 (file->original->format, "plm") != 0 || !plug_exact_sniff (input))
      return g_steal_pointer (&outermost);
  }
  plug_plm_input_clear (input);
  return plug_fail_null (error, PLUG_ERROR_LIMIT,
      "it is an exact .plm within others, deeper than the limit of %d; `plug restore` takes off "
      "one",
      MAX_NESTING);
}

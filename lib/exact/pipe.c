#include "exact/pipe.h"

#include "base/limits.h"
#include "exact/file.h"

/* Enough to find a piece after one that is damaged. */
#define MAX_TOP_SIZE (3 * PLUG_MAX_PIECE_SIZE)

typedef struct {
  PlugPlmInput pipe;
  GByteArray *top; /* what has been read of it while sniffing */
  gboolean is_sniffing;
} Replay;

static gssize
read_replayed (gpointer source, guint64 offset, guint8 *out, gsize size, GError **error)
{
  Replay *replay = source;
  GByteArray *top = replay->top;

  if (offset < top->len) {
    size = MIN (size, top->len - offset);
    memcpy (out, top->data + offset, size);
    return (gssize) size;
  }
  if (replay->is_sniffing && offset >= MAX_TOP_SIZE)
    return 0;

  gssize n_read = replay->pipe.read (replay->pipe.source, offset, out, size, error);

  if (replay->is_sniffing && n_read > 0)
    g_byte_array_append (top, out, (guint) n_read);
  return n_read;
}

static void
replay_free (gpointer source)
{
  Replay *replay = source;

  plug_plm_input_clear (&replay->pipe);
  g_byte_array_unref (replay->top);
  g_free (replay);
}

gboolean
plug_exact_spool_pipe (PlugPlmInput *input, GError **error)
{
  if (input->size != PLUG_PLM_UNSEEKABLE)
    return TRUE;

  Replay *replay = g_new (Replay, 1);

  *replay = (Replay){ *input, g_byte_array_new (), TRUE };
  *input = (PlugPlmInput){ read_replayed, replay, replay_free, input->size, input->path };

  gboolean is_exact = plug_exact_sniff (input);

  replay->is_sniffing = FALSE;
  return !is_exact || plug_plm_input_make_seekable (input, error);
}

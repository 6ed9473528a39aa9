#include "plm/repeats.h"

typedef struct {
  guint64 key; /* first, for g_int64_hash() */
  guint64 offset;
  guint n_losses;
} Seen;

static gboolean
is_application_sample (const PlugPlmSample *sample)
{
  return !plug_plm_sample_is (sample, PLUG_PLM_TYPE_PACKET) &&
      !plug_plm_sample_is (sample, PLUG_PLM_TYPE_STREAM) &&
      !plug_plm_sample_is (sample, PLUG_PLM_TYPE_BATCH) &&
      !plug_plm_sample_is (sample, PLUG_PLM_TYPE_FRAME);
}

/* Two blocks can be equal without damage, if they hold an application's samples of one time. */
static gboolean
may_recur (const PlugPlmRepeats *repeats, const PlugPlmBlockInfo *block)
{
  PlugPlmSample sample = *block->first;
  PlugCursor rest = block->rest;

  if (block->n_losses > 0)
    return FALSE;
  while (is_application_sample (&sample) &&
      (sample.time == PLUG_NO_TIME || sample.time == repeats->time)) {
    guint64 size = plug_cursor_varint (&rest);

    if (rest.failed || size > plug_cursor_left (&rest) ||
        !plug_plm_sample_parse (plug_cursor_read (&rest, size), size, &sample))
      return TRUE;
  }
  return FALSE;
}

gboolean
plug_plm_repeats_check (PlugPlmRepeats *repeats, const PlugPlmBlockInfo *block, guint64 *misplaced)
{
  if (repeats->seen == NULL)
    repeats->seen = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);

  /* In a long take, 32 bits of checksum alone would match by chance. */
  Seen now = { (guint64) block->checksum << 32 ^ block->first->time, block->offset,
    block->n_losses };
  const Seen *earlier = g_hash_table_lookup (repeats->seen, &now);

  *misplaced = 0;
  if (earlier == NULL || may_recur (repeats, block)) {
    g_hash_table_add (repeats->seen, g_memdup2 (&now, sizeof now));
    repeats->time = block->first->time;
    repeats->n_losses = block->n_losses;
    return FALSE;
  }
  /* The earlier copy is the stray one if it lay between two faults, while this one follows new
   * blocks with no fault. */
  if (earlier->n_losses > 0 && earlier->n_losses < block->n_losses &&
      repeats->n_losses == block->n_losses)
    *misplaced = earlier->offset;
  return TRUE;
}

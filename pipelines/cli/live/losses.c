#include "live/losses.h"

#include "common/report.h"
#include "net/refusals.h"

struct _CliLosses {
  GPtrArray *stats;   /* the latest of each room */
  guint64 n_for_disk; /* frames that were dropped while the disk was slow */
};

static void
free_stats (gpointer stats)
{
  g_clear_pointer (&stats, gst_structure_free);
}

CliLosses *
cli_losses_new (void)
{
  CliLosses *losses = g_new0 (CliLosses, 1);

  losses->stats = g_ptr_array_new_with_free_func (free_stats);
  return losses;
}

void
cli_losses_free (CliLosses *losses)
{
  g_ptr_array_unref (losses->stats);
  g_free (losses);
}

guint64
cli_stats_get (const GstStructure *stats, const char *field)
{
  guint64 count = 0;

  if (stats != NULL)
    gst_structure_get_uint64 (stats, field, &count);
  return count;
}

static guint64
get_total (const CliLosses *losses, const char *field)
{
  guint64 total = 0;

  for (guint i = 0; i < losses->stats->len; i++)
    total += cli_stats_get (losses->stats->pdata[i], field);
  return total;
}

/* NULL past the last. */
static const GstStructure *
get_refusal (const GstStructure *stats, guint index)
{
  const GValue *refused = stats != NULL ? gst_structure_get_value (stats, "refused") : NULL;

  return refused != NULL && index < gst_value_array_get_size (refused)
      ? gst_value_get_structure (gst_value_array_get_value (refused, index))
      : NULL;
}

static const char *
get_host (const GstStructure *refusal)
{
  const char *host = gst_structure_get_string (refusal, "host");

  return *host != '\0' ? host : "other hosts";
}

static const char *
explain (const GstStructure *refusal)
{
  static const char *const texts[PLUG_N_REFUSAL_REASONS] = {
    [PLUG_REFUSED_HOST] = "--from does not name that host",
    [PLUG_REFUSED_UNSIGNED] = "not signed with the key of --key-file",
    [PLUG_REFUSED_NEEDS_KEY] = "signed, it seems; --key-file gives the key",
    [PLUG_REFUSED_FULL] = "too many senders at once",
  };
  const char *name = gst_structure_get_string (refusal, "reason");

  for (PlugRefusalReason reason = 0; reason < PLUG_N_REFUSAL_REASONS; reason++) {
    if (texts[reason] != NULL && g_str_equal (name, plug_refusal_reason_name (reason)))
      return texts[reason];
  }
  return "in no known protocol";
}

void
cli_losses_update (CliLosses *losses, guint room, const GstStructure *stats, gboolean is_disk_slow)
{
  if (room >= losses->stats->len)
    g_ptr_array_set_size (losses->stats, (int) room + 1);

  g_autoptr (GstStructure) before = losses->stats->pdata[room];
  const GstStructure *refusal;

  losses->stats->pdata[room] = gst_structure_copy (stats);
  if (is_disk_slow)
    losses->n_for_disk += cli_stats_get (stats, "dropped") - cli_stats_get (before, "dropped");
  for (guint i = 0; (refusal = get_refusal (stats, i)) != NULL; i++) {
    if (get_refusal (before, i) == NULL)
      cli_warn ("refusing datagrams from %s: %s", get_host (refusal), explain (refusal));
  }
}

gboolean
cli_losses_has_refusals (const CliLosses *losses)
{
  return get_total (losses, "rejected") > 0;
}

guint64
cli_losses_count_delivered (const CliLosses *losses)
{
  guint64 n_frames = get_total (losses, "frames");

  return n_frames - MIN (n_frames, get_total (losses, "dropped"));
}

/* Returns how many datagrams were refused. */
static guint64
report_refusals (const GstStructure *stats)
{
  const GstStructure *refusal;
  guint64 total = 0;

  for (guint i = 0; (refusal = get_refusal (stats, i)) != NULL; i++) {
    cli_warn ("refused %s from %s: %s",
        cli_count (cli_stats_get (refusal, "packets"), "datagram").text, get_host (refusal),
        explain (refusal));
    total += cli_stats_get (refusal, "packets");
  }
  return total;
}

void
cli_losses_report (
    const CliLosses *losses, guint64 n_abandoned, guint64 n_stuck, guint64 n_without_stream)
{
  guint64 n_over_limit = get_total (losses, "over-limit");
  guint64 n_refused = 0;

  for (guint i = 0; i < losses->stats->len; i++)
    n_refused += report_refusals (losses->stats->pdata[i]);

  const struct {
    guint64 count;
    const char *noun;
    const char *cause;
  } causes[] = {
    { get_total (losses, "lost"), "datagram", "missing on the network, or never sent" },
    { get_total (losses, "overflowed"), "datagram",
        "the socket's buffer overflowed while the recorder was stopped or too busy" },
    { get_total (losses, "rejected") - n_refused - n_over_limit, "datagram",
        "damaged, or not understood" },
    { get_total (losses, "too-late"), "frame", "too late to be put in order" },
    { get_total (losses, "no-header"), "frame", "the sender's header never came" },
    { n_over_limit + get_total (losses, "dropped") - losses->n_for_disk, "frame",
        "a queue was full, as they came faster than they could be coded" },
    { losses->n_for_disk, "frame", "a queue was full, as the disk was too slow" },
    { n_abandoned, "frame", "still queued behind a flood when the recorder was told to stop" },
    { n_stuck, "frame", "still queued in a stuck stream when the file was finished" },
    { n_without_stream, "frame", "the file already had as many streams as it can hold" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (causes); i++) {
    if (causes[i].count > 0)
      cli_warn ("lost %s: %s", cli_count (causes[i].count, causes[i].noun).text, causes[i].cause);
  }
}

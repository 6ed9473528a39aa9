#include "verify/totals.h"

#include "base/containers.h"
#include "common/report.h"

CliStatus
cli_check_get_status (const CliCheck *check)
{
  if (check->faults->len > 0)
    return CLI_STATUS_FAULTY;
  if (check->kind == CLI_ENTRY_PARTIAL)
    return CLI_STATUS_PARTIAL;
  PLUG_FOR_ELEMENTS (const CliSourceCheck, source, check->sources) {
    if (source->match == CLI_MATCH_BYTES)
      return CLI_STATUS_SOUND;
  }
  if (!cli_check_is_plm (check))
    return CLI_STATUS_UNCHECKED;
  return check->cover == PLUG_PLM_COVER_ALL ? CLI_STATUS_SOUND : CLI_STATUS_UNPROTECTED;
}

static void
add_source (CliTotals *totals, const CliSourceCheck *source)
{
  totals->n_sources[source->match]++;
  totals->n_faults += cli_match_is_fault (source->match);
  if (source->match == CLI_MATCH_MISSING && source->entry->kind == CLI_TREE_FILE)
    totals->size_missing += (guint64) source->entry->status.st_size;
  for (guint i = 0; i < CLI_N_UNKEPT && !cli_match_is_fault (source->match); i++)
    totals->n_unkept[i] += source->unkept[i];
}

CliTotals
cli_totals_add_up (const GPtrArray *checks)
{
  CliTotals totals = { 0 };

  PLUG_FOR_POINTERS (const CliCheck, check, checks) {
    CliStatus status = cli_check_get_status (check);

    if (check->entry != NULL &&
        (check->entry->kind == CLI_TREE_FILE || status == CLI_STATUS_FAULTY))
      totals.n_files[status]++;
    totals.n_faults += status == CLI_STATUS_FAULTY;
    totals.n_without_source += cli_check_is_stray (check);
    totals.bound.tolerance = MAX (totals.bound.tolerance, check->bound.tolerance);
    totals.bound.distance = MAX (totals.bound.distance, check->bound.distance);
    PLUG_FOR_ELEMENTS (const CliSourceCheck, source, check->sources)
      add_source (&totals, source);
  }
  return totals;
}

/* Adds @before, a count of @noun and @after, unless @n is 0. */
static void
add_loss (GString *list, const char *before, guint n, const char *noun, const char *after)
{
  if (n > 0)
    g_string_append_printf (
        list, "%s%s%s%s", list->len > 0 ? "; " : "", before, cli_count (n, noun).text, after);
}

static char *
dup_losses (const CliTotals *totals, const CliPairing *pairing)
{
  static const char *const unkept[CLI_N_UNKEPT] = { "what options changed or left out in ",
    "the exact audio samples of ", "the other tracks, tags or chunks of ", "the link to ",
    "the name of ", "the modification time of ", "the permissions of ",
    "the extended attributes of " };
  const guint *n = totals->n_sources;
  GString *list = g_string_new (NULL);
  g_autofree char *missing =
      g_strdup_printf (" (%s) that the archive lacks", cli_size (totals->size_missing).text);
  g_autofree char *bound = g_strdup_printf (
      ", of which takes keep only the streams, %s", cli_bound (totals->bound).text);

  add_loss (list, "", n[CLI_MATCH_MISSING], "source", missing);
  add_loss (list, "", n[CLI_MATCH_DIFFERENT], "source", " that the archive has differently");
  add_loss (list, "perhaps ", n[CLI_MATCH_UNKNOWN], "source", " that could not be compared");
  add_loss (list, "the original bytes of ", n[CLI_MATCH_HASH], "source",
      ", whose takes have the right SHA-256 but were not compared");
  add_loss (list, "the original bytes of ", n[CLI_MATCH_BOUND], "source", bound);
  add_loss (list, "the LZ4 framing of ", n[CLI_MATCH_RECORDS], "recording", ", but no record");
  for (guint i = 0; i < CLI_N_UNKEPT; i++)
    add_loss (list, unkept[i], totals->n_unkept[i], "source", "");
  if (pairing->is_inside_source)
    g_string_append_printf (
        list, "%sthe archive itself, which is inside it", list->len > 0 ? "; " : "");
  return g_string_free (list, FALSE);
}

gboolean
cli_totals_allow_deletion (
    const CliTotals *totals, const CliPairing *pairing, const CliShare *share)
{
  g_autofree char *losses = dup_losses (totals, pairing);

  return *losses == '\0' && totals->n_faults == 0 && share->n_shards <= 1 &&
      totals->n_sources[CLI_MATCH_BYTES] > 0;
}

char *
cli_totals_dup_verdict (const CliTotals *totals, const CliPairing *pairing, const CliShare *share)
{
  g_autofree char *losses = dup_losses (totals, pairing);
  const char *source = pairing->source;
  GString *text = g_string_new (NULL);

  if (cli_totals_allow_deletion (totals, pairing, share))
    g_string_printf (text, "It is safe to delete %s: the archive has every byte of it.", source);
  else if (totals->n_faults > 0 && *losses == '\0')
    g_string_printf (text, "Do not delete %s: the archive has faults.", source);
  else if (totals->n_faults > 0)
    g_string_printf (text, "Do not delete %s: that would lose %s.", source, losses);
  else if (*losses != '\0')
    g_string_printf (text, "Deleting %s would lose %s.", source, losses);
  else if (share->n_shards > 1)
    g_string_printf (text, "The archive has every byte of this shard's part of %s.", source);
  else
    g_string_printf (text, "Nothing in %s was compared.", source);
  if (share->n_shards > 1)
    g_string_append_printf (text, " This is only shard %u/%u: the others may find more.",
        share->shard, share->n_shards);
  return g_string_free (text, FALSE);
}

#include "verify/print.h"

#include "base/containers.h"
#include "base/units.h"
#include "common/report.h"

static void
print_faults (const CliCheck *check)
{
  PLUG_FOR_POINTERS (const char, fault, check->faults)
    cli_error ("%s: %s", check->entry->path, fault);
  PLUG_FOR_ELEMENTS (const CliLostTime, lost, check->lost)
    cli_error ("%s: %s is lost from %s to %s", check->entry->path, lost->stream,
        cli_duration (lost->start).text,
        lost->end != PLUG_NO_TIME ? cli_duration (lost->end).text : "its end");
}

void
cli_source_check_print_fault (const CliCheck *check, const CliSourceCheck *source)
{
  const char *path = source->entry->path;
  const char *file = check->entry != NULL ? check->entry->path : "the archive";
  const char *colon = source->detail != NULL ? ": " : "";
  const char *detail = source->detail != NULL ? source->detail : "";

  if (source->match == CLI_MATCH_MISSING)
    cli_error ("%s is missing from the archive%s%s", path, colon, detail);
  else if (source->match == CLI_MATCH_DIFFERENT)
    cli_error ("%s differs from %s%s%s", path, file, colon, detail);
  else
    cli_error ("%s cannot be compared%s%s", path, colon, detail);
}

static void
append_match (GString *line, const CliCheck *check, const CliSourceCheck *source)
{
  static const char *const verbs[CLI_N_MATCHES] = { [CLI_MATCH_HASH] = "has the SHA-256 of",
    [CLI_MATCH_BOUND] = "has the streams of",
    [CLI_MATCH_RECORDS] = "has the records of",
    [CLI_MATCH_BYTES] = "is the same as" };
  static const char *const unkept[CLI_N_UNKEPT] = { "unedited streams", "exact audio",
    "other tracks, tags or chunks", "link", "name", "time", "permissions", "extended attributes" };
  const char *separator = ", but not its ";

  g_string_append_printf (line, "; it %s %s", verbs[source->match], source->entry->path);
  for (guint i = 0; i < CLI_N_UNKEPT; i++) {
    if (source->unkept[i]) {
      g_string_append_printf (line, "%s%s", separator, unkept[i]);
      separator = " or ";
    }
  }
  if (source->detail != NULL)
    g_string_append_printf (line, " (the streams were not compared: %s)", source->detail);
}

/* NULL if there is nothing to say of it. */
static const char *
describe_status (const CliCheck *check)
{
  switch (cli_check_get_status (check)) {
    case CLI_STATUS_SOUND:
      return check->entry->kind == CLI_TREE_FILE ? "ok" : NULL;
    case CLI_STATUS_UNPROTECTED:
      return check->cover == PLUG_PLM_COVER_NOTHING
          ? "it decodes, but has no checksums, so a changed byte could go unseen"
          : "it decodes and its checksums are right, but they do not cover its framing, where a "
            "changed byte could go unseen";
    case CLI_STATUS_PARTIAL:
      return "it is named as the partial file of a conversion that has not finished";
    default:
      return NULL;
  }
}

void
cli_check_print (const CliCheck *check)
{
  if (check->entry == NULL) {
    cli_source_check_print_fault (check, &g_array_index (check->sources, CliSourceCheck, 0));
    return;
  }

  const char *status = describe_status (check);
  g_autoptr (GString) line = g_string_new (status);
  gboolean differs = FALSE;

  print_faults (check);
  PLUG_FOR_ELEMENTS (const CliSourceCheck, source, check->sources) {
    differs |= source->match == CLI_MATCH_DIFFERENT || source->match == CLI_MATCH_UNKNOWN;
    if (cli_match_is_fault (source->match))
      cli_source_check_print_fault (check, source);
    else
      append_match (line, check, source);
  }
  if (cli_check_is_stray (check))
    cli_print (
        "%s: %s%sit has no source", check->entry->path, line->str, status != NULL ? "; " : "");
  else if (status != NULL && !differs)
    cli_print ("%s: %s", check->entry->path, line->str);
}

static void
append_count (GString *line, guint n, const char *noun, const char *rest)
{
  if (n > 0)
    g_string_append_printf (line, "; %s%s", cli_count (n, noun).text, rest);
}

void
cli_totals_print (const CliTotals *totals, const CliPairing *pairing, const CliShare *share)
{
  const guint *n = totals->n_files;
  g_autoptr (GString) line = g_string_new (NULL);

  append_count (
      line, n[CLI_STATUS_UNPROTECTED], "recording", " in which a changed byte could go unseen");
  append_count (line, n[CLI_STATUS_UNCHECKED], "other file", " with no checksum to check");
  append_count (line, n[CLI_STATUS_PARTIAL], "partial file", "");
  append_count (line, totals->n_without_source, "file", " with no source");
  cli_print ("%u sound, %u faulty%s", n[CLI_STATUS_SOUND], n[CLI_STATUS_FAULTY], line->str);
  if (pairing->source != NULL) {
    g_autofree char *verdict = cli_totals_dup_verdict (totals, pairing, share);

    cli_print ("%s", verdict);
  }
}

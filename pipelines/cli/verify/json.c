/* `plug verify --json` */
#include "verify/print.h"

#include "base/containers.h"
#include "base/units.h"
#include "common/report.h"
#include "formats/json/printer.h"

static const char *const kind_names[] = { NULL, "take", "exact", "other", "partial", "link",
  "folder" };
static const char *const status_names[CLI_N_STATUSES] = { "sound", "unprotected", "unchecked",
  "partial", "faulty" };
static const char *const cover_names[] = { "none", "content", "all" };
static const char *const match_names[CLI_N_MATCHES] = { "missing", "different", "unknown", "hash",
  "bound", "records", "bytes" };
static const char *const unkept_names[CLI_N_UNKEPT] = { "unedited", "exact_audio", "other_tracks",
  "link", "name", "time", "mode", "attributes" };

static void
add_source (GString *json, const CliCheck *check, const CliSourceCheck *source)
{
  plug_json_open (json, '{');
  cli_json_add_path (json, source->entry->path);
  plug_json_add_string_member (json, "match", match_names[source->match]);
  plug_json_add_string_member (json, "file", check->entry != NULL ? check->entry->path : NULL);
  if (source->detail != NULL)
    plug_json_add_string_member (json, "detail", source->detail);
  plug_json_open_member (json, "not_kept", '[');
  for (guint i = 0; i < CLI_N_UNKEPT && !cli_match_is_fault (source->match); i++) {
    if (source->unkept[i])
      plug_json_add_string (json, unkept_names[i]);
  }
  g_string_append (json, "]}");
}

static void
add_file (GString *json, const CliCheck *check)
{
  plug_json_open (json, '{');
  cli_json_add_path (json, check->entry->path);
  plug_json_add_string_member (json, "kind", kind_names[check->kind]);
  plug_json_add_string_member (json, "status", status_names[cli_check_get_status (check)]);
  plug_json_add_string_member (json, "checksums", cover_names[check->cover]);
  if (check->entry->kind == CLI_TREE_FILE)
    plug_json_add_int_member (json, "bytes", check->entry->status.st_size);
  if (cli_check_is_stray (check))
    plug_json_add_boolean_member (json, "no_source", TRUE);
  plug_json_open_member (json, "faults", '[');
  PLUG_FOR_POINTERS (const char, fault, check->faults)
    plug_json_add_string (json, fault);
  g_string_append_c (json, ']');
  plug_json_open_member (json, "lost", '[');
  PLUG_FOR_ELEMENTS (const CliLostTime, lost, check->lost) {
    plug_json_open (json, '{');
    plug_json_add_string_member (json, "stream", lost->stream);
    plug_json_add_int_member (json, "start_ns", (gint64) lost->start);
    if (lost->end != PLUG_NO_TIME)
      plug_json_add_int_member (json, "end_ns", (gint64) lost->end);
    g_string_append_c (json, '}');
  }
  g_string_append (json, "]}");
}

static void
add_counts (GString *json, const char *key, const char *const *names, const guint *counts, guint n)
{
  plug_json_open_member (json, key, '{');
  for (guint i = 0; i < n; i++)
    plug_json_add_int_member (json, names[i], counts[i]);
  g_string_append_c (json, '}');
}

void
cli_checks_print_json (const GPtrArray *checks, const CliTotals *totals, const CliPairing *pairing,
    const CliShare *share, gboolean is_ok)
{
  g_autoptr (GString) json = g_string_new ("{");

  plug_json_open_member (json, "files", '[');
  PLUG_FOR_POINTERS (const CliCheck, check, checks) {
    if (check->entry != NULL)
      add_file (json, check);
  }
  g_string_append_c (json, ']');
  plug_json_open_member (json, "sources", '[');
  PLUG_FOR_POINTERS (const CliCheck, check, checks) {
    PLUG_FOR_ELEMENTS (const CliSourceCheck, source, check->sources)
      add_source (json, check, source);
  }
  g_string_append_c (json, ']');

  plug_json_open_member (json, "totals", '{');
  add_counts (json, "files", status_names, totals->n_files, CLI_N_STATUSES);
  add_counts (json, "sources", match_names, totals->n_sources, CLI_N_MATCHES);
  add_counts (json, "not_kept", unkept_names, totals->n_unkept, CLI_N_UNKEPT);
  plug_json_add_int_member (json, "no_source", totals->n_without_source);
  plug_json_add_int_member (json, "faults", totals->n_faults);
  g_string_append_c (json, '}');
  plug_json_add_boolean_member (json, "ok", is_ok);
  if (pairing->source != NULL) {
    g_autofree char *verdict = cli_totals_dup_verdict (totals, pairing, share);

    plug_json_add_boolean_member (
        json, "safe_to_delete", cli_totals_allow_deletion (totals, pairing, share));
    plug_json_add_string_member (json, "verdict", verdict);
  }
  cli_json_print (g_string_append_c (json, '}'));
}

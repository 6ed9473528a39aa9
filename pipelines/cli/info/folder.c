#include "info/folder.h"

#include "base/containers.h"
#include "base/error.h"
#include "common/kind.h"
#include "common/report.h"
#include "common/stored.h"
#include "common/workers.h"
#include "formats/json/printer.h"
#include "formats/open.h"
#include "plm/trailer.h"

#define FIELD "  %-11s"

typedef struct {
  guint count;
  guint64 size;
} Amount;

typedef struct {
  Amount all; /* of the files */
  Amount exact;
  Amount lossy;
  Amount recordings; /* PLUME's own */
  Amount other;
  Amount unopened;
  guint n_links;
  guint n_folders;
  guint n_streams[PLUG_STREAM_N_KINDS];
  guint64 duration;
  guint64 original_size; /* of the files that the exact ones store */
  GPtrArray *faults;     /* of Finding, that have one */
} Totals;

typedef struct {
  const CliTreeEntry *entry;
  CliEntryKind kind;
  gboolean is_open;
  gboolean is_recording;
  guint n_streams[PLUG_STREAM_N_KINDS];
  guint64 duration;
  guint64 original_size;
  GError *fault; /* why it did not open, or the damage that opening showed */
} Finding;

static void
finding_free (gpointer data)
{
  g_clear_error (&((Finding *) data)->fault);
  g_free (data);
}

static void
open_take (Finding *found)
{
  PlugPlmInput input;

  if (!cli_input_init (&input, found->entry->path, NULL, &found->fault))
    return;

  g_autoptr (GBytes) index = NULL;

  plug_plm_trailer_read (&input, &index, NULL);

  g_autoptr (PlugOriginal) original =
      found->kind == CLI_ENTRY_EXACT ? plug_exact_read_original (&input, NULL) : NULL;
  g_autoptr (GHashTable) no_options = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (PlugSource) source =
      plug_source_open (plug_format_find ("plm"), &input, NULL, no_options, &found->fault);

  found->original_size = original != NULL ? original->file.size : 0;
  /* What an exact file stores need not play. It is still there to be restored. */
  found->is_open = source != NULL || original != NULL;
  if (source == NULL || !plug_source_measure (source, NULL, NULL, &found->fault))
    return;

  const GPtrArray *damage = source->exact != NULL ? source->exact->faults : source->plm->faults;

  found->is_recording = index == NULL && damage->len == 0;
  if (damage->len > 0)
    plug_set_error (&found->fault, PLUG_ERROR_INVALID, "%s", (const char *) damage->pdata[0]);
  PLUG_FOR_POINTERS (const PlugSourceStream, stream, source->streams) {
    found->n_streams[stream->kind]++;
    found->duration = MAX (found->duration, stream->end);
  }
}

static gpointer
examine (gpointer data, gpointer unused)
{
  Finding *found = data;

  found->kind = cli_entry_find_kind (found->entry, &found->fault);
  if (found->fault == NULL && (found->kind == CLI_ENTRY_TAKE || found->kind == CLI_ENTRY_EXACT))
    open_take (found);
  return NULL;
}

static void
count (Amount *amount, const Finding *found)
{
  amount->count++;
  amount->size += S_ISREG (found->entry->status.st_mode) ? found->entry->status.st_size : 0;
}

static void
add_finding (Totals *totals, Finding *found)
{
  gboolean is_file = found->kind != CLI_ENTRY_FOLDER && found->kind != CLI_ENTRY_LINK;

  if (found->fault != NULL)
    g_ptr_array_add (totals->faults, found);
  totals->n_links += found->kind == CLI_ENTRY_LINK;
  totals->n_folders += found->kind == CLI_ENTRY_FOLDER && found->entry->parent != NULL;
  if (!is_file)
    return;
  count (&totals->all, found);
  if (found->fault != NULL && !found->is_open) {
    count (&totals->unopened, found);
    return;
  }
  if (found->kind == CLI_ENTRY_EXACT)
    count (&totals->exact, found);
  else if (found->kind == CLI_ENTRY_TAKE)
    count (found->is_recording ? &totals->recordings : &totals->lossy, found);
  else
    count (&totals->other, found);
  for (guint i = 0; i < PLUG_STREAM_N_KINDS; i++)
    totals->n_streams[i] += found->n_streams[i];
  totals->duration += MIN (found->duration, G_MAXINT64 - totals->duration);
  totals->original_size += MIN (found->original_size, G_MAXINT64 - totals->original_size);
}

static guint
count_takes (const Totals *totals)
{
  return totals->exact.count + totals->lossy.count + totals->recordings.count;
}

static void
print_amount (const char *heading, Amount amount, const char *noun, const char *rest)
{
  if (amount.count > 0)
    cli_print (FIELD "%s, %s%s", heading, cli_count (amount.count, noun).text,
        cli_size (amount.size).text, rest);
}

static void
print_text (const char *path, const Totals *totals)
{
  static const char *const kinds[PLUG_STREAM_N_KINDS] = { [PLUG_STREAM_ANIMATION] = "of animation",
    [PLUG_STREAM_AUDIO] = "of audio",
    [PLUG_STREAM_SAMPLES] = "of samples",
    [PLUG_STREAM_UNKNOWN] = "in an unknown encoding" };
  g_autofree char *originals = g_strdup_printf (", from %s", cli_size (totals->original_size).text);
  g_autoptr (GString) streams = g_string_new (NULL);

  PLUG_FOR_POINTERS (const Finding, found, totals->faults)
    cli_warn ("%s: %s", found->entry->path, found->fault->message);
  cli_print ("%s: %s, %s, %s", path, cli_count (count_takes (totals), "take").text,
      cli_duration (totals->duration).text, cli_size (totals->all.size).text);
  print_amount ("exact", totals->exact, "take", originals);
  print_amount ("lossy", totals->lossy, "take", "");
  print_amount ("PLUME's", totals->recordings, "recording", "");
  for (guint i = 0; i < PLUG_STREAM_N_KINDS; i++) {
    if (totals->n_streams[i] > 0)
      g_string_append_printf (
          streams, "%s%u %s", streams->len > 0 ? ", " : "", totals->n_streams[i], kinds[i]);
  }
  if (streams->len > 0)
    cli_print (FIELD "%s", "streams", streams->str);
  print_amount ("other", totals->other, "file", "");
  print_amount ("unopened", totals->unopened, "file", "");
  if (totals->n_folders + totals->n_links > 0)
    cli_print (FIELD "%s, %s", "besides", cli_count (totals->n_folders, "folder").text,
        cli_count (totals->n_links, "link").text);
}

/* The caller closes it. */
static void
open_amount (GString *json, const char *key, Amount amount)
{
  plug_json_open_member (json, key, '{');
  plug_json_add_int_member (json, "files", amount.count);
  plug_json_add_int_member (json, "bytes", (gint64) amount.size);
}

static void
print_json (const Totals *totals)
{
  g_autoptr (GString) json = g_string_new ("{");

  plug_json_add_string_member (json, "format", "folder");
  plug_json_add_int_member (json, "takes", count_takes (totals));
  plug_json_add_int_member (json, "duration_ns", (gint64) totals->duration);
  plug_json_add_int_member (json, "files", totals->all.count);
  plug_json_add_int_member (json, "bytes", (gint64) totals->all.size);
  plug_json_add_int_member (json, "folders", totals->n_folders);
  plug_json_add_int_member (json, "links", totals->n_links);
  open_amount (json, "exact", totals->exact);
  plug_json_add_int_member (json, "original_bytes", (gint64) totals->original_size);
  open_amount (g_string_append_c (json, '}'), "lossy", totals->lossy);
  open_amount (g_string_append_c (json, '}'), "recordings", totals->recordings);
  open_amount (g_string_append_c (json, '}'), "other", totals->other);
  open_amount (g_string_append_c (json, '}'), "unopened", totals->unopened);
  plug_json_open_member (g_string_append_c (json, '}'), "streams", '{');
  for (PlugStreamKind kind = 0; kind < PLUG_STREAM_N_KINDS; kind++)
    plug_json_add_int_member (json, plug_stream_kind_name (kind), totals->n_streams[kind]);
  plug_json_open_member (g_string_append_c (json, '}'), "faults", '[');
  PLUG_FOR_POINTERS (const Finding, found, totals->faults) {
    plug_json_open (json, '{');
    cli_json_add_path (json, found->entry->path);
    plug_json_add_string_member (json, "reason", found->fault->message);
    g_string_append_c (json, '}');
  }
  cli_json_print (g_string_append (json, "]}"));
}

gboolean
cli_folder_print_summary (const char *path, gboolean as_json, GError **error)
{
  g_autoptr (GPtrArray) entries = cli_tree_list (path, NULL);
  g_autoptr (GPtrArray) findings = g_ptr_array_new_with_free_func (finding_free);
  g_autoptr (GPtrArray) faults = g_ptr_array_new ();
  const CliWork work = { .activity = "Reading", .work = examine };
  Totals totals = { .faults = faults };

  if (!cli_tree_entry_check (g_ptr_array_index (entries, 0), error)) {
    g_prefix_error (error, "%s: ", path);
    return FALSE;
  }
  PLUG_FOR_POINTERS (const CliTreeEntry, entry, entries)
    g_ptr_array_add (findings, g_memdup2 (&(Finding){ .entry = entry }, sizeof (Finding)));
  if (!cli_work_run (&work, &(CliShare){ 0 }, findings, error))
    return FALSE;
  PLUG_FOR_POINTERS (Finding, found, findings)
    add_finding (&totals, found);
  if (as_json)
    print_json (&totals);
  else
    print_text (path, &totals);
  return TRUE;
}

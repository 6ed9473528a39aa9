/* What `plug info` has to say about a file. */
#pragma once

#include "codec/curves.h"
#include "take/source.h"

typedef struct {
  const char *kind; /* "plug", "audio", "sample" or "table" */
  char *name;
  const char *encoding; /* or NULL */
  guint player_id;      /* or 0 */
  GstClockTime start;
  GstClockTime end;
  guint64 n_frames; /* for audio, samples of one channel; for a table, rows */
  guint64 n_gaps;
  guint64 n_bytes; /* before LZ4 */

  const PlugHeader *header; /* of animation */
  PlugCurvesStats curves;

  guint rate; /* of audio */
  guint channels;
} CliStreamSummary;

typedef struct {
  CliSource *source;
  GArray *streams; /* of CliStreamSummary */
  GstClockTime duration;
  gboolean is_complete;
} CliSummary;

/* Reads all of @source, and warns of its faults. @summary starts from zeros. */
gboolean cli_summarise (CliSource *source, CliSummary *summary, GError **error);
void cli_summary_clear (CliSummary *summary);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSummary, cli_summary_clear)

/* "plm", "bvh", ... or "audio". */
const char *cli_summary_format_name (const CliSummary *summary);

void cli_summary_print_text (const CliSummary *summary);
void cli_summary_print_json (const CliSummary *summary);

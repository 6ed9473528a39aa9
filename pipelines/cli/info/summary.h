/* What `plug info` has to say about a file. */
#pragma once

#include "codec/curves.h"
#include "info/humanoid.h"
#include "plm/loss.h"

typedef struct {
  const char *kind; /* "plug", "audio", "sample", "table" or "unknown" */
  const char *name;
  const char *encoding; /* or NULL */
  guint player_id;      /* or 0 */
  GstClockTime start;
  GstClockTime end;
  guint64 n_frames;          /* for audio, samples of one channel; for a table, rows */
  guint64 n_bytes;           /* before LZ4 */
  const PlugPlmLoss *losses; /* in the summary's array, or the source's */
  guint n_losses;

  const PlugHeader *header; /* of animation */
  PlugCurvesStats curves;
  CliHumanoid *humanoid; /* NULL unless it has nodes */

  guint rate; /* of audio */
  guint channels;
} CliStreamSummary;

typedef struct {
  CliSource *source;
  GArray *streams; /* of CliStreamSummary */
  GstClockTime duration;
  gboolean is_complete;
  GArray *losses; /* of PlugPlmLoss, or NULL */
  char *date;     /* of time 0, in ISO 8601 and UTC; or NULL */
} CliSummary;

/* Reads all of @source, and warns of its faults. @summary starts from zeros. */
gboolean cli_summarise (CliSource *source, CliSummary *summary, GError **error);

/* Finds the humanoid of each stream. Fails if the file @bone_map, which may be NULL, fits none. */
gboolean cli_summary_find_humanoids (CliSummary *summary, const char *bone_map, GError **error);
void cli_summary_clear (CliSummary *summary);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (CliSummary, cli_summary_clear)

void cli_summary_print_text (const CliSummary *summary);
void cli_summary_print_json (const CliSummary *summary);

/* What was sent to a recorder and is not in its file, by cause. */
#pragma once

#include <gst/gst.h>

/* A count in an element's `stats`, or 0 if that is NULL. */
guint64 cli_stats_get (const GstStructure *stats, const char *field);

typedef struct _CliLosses CliLosses;

CliLosses *cli_losses_new (void);
void cli_losses_free (CliLosses *losses);

/* Notes the latest `stats` of the recorder's plugroomsrc number @room, and warns of each host that
 * is newly refused. @is_disk_slow says why a queue would be full now. */
void cli_losses_update (
    CliLosses *losses, guint room, const GstStructure *stats, gboolean is_disk_slow);

gboolean cli_losses_has_refusals (const CliLosses *losses);

/* The frames that the rooms have passed on. */
guint64 cli_losses_count_delivered (const CliLosses *losses);

/* Prints a warning for each cause. @n_abandoned and @n_stuck were given up at the stop. */
void cli_losses_report (
    const CliLosses *losses, guint64 n_abandoned, guint64 n_stuck, guint64 n_without_stream);

/* What `plug record` tells its user, from the statistics of its elements. */
#pragma once

#include "live/recorder.h"

typedef struct _CliMonitor CliMonitor;

/* Says where it listens. */
CliMonitor *cli_monitor_new (CliRecorder *recorder, const char *path);
void cli_monitor_free (CliMonitor *monitor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (CliMonitor, cli_monitor_free)

/* Announces new senders and redraws the status line. */
void cli_monitor_update (CliMonitor *monitor);

/* Call the first after a recording that finished its file, and the second after one that did not.
 */
void cli_monitor_summarise (CliMonitor *monitor);
void cli_monitor_report_failure (CliMonitor *monitor);

/* Tells the user what retargeting guessed, and what it leaves out. */
#pragma once

#include "retarget/layout.h"
#include "rig/find/find.h"

typedef void (*PlugReportFunc) (gpointer user_data, const char *text, gboolean is_warning);

void plug_report_performer (const PlugPerformer *performer, PlugFoundBy found_by,
    PlugReportFunc report, gpointer user_data);

/* Names the properties that have no effect. With @samples, those that never change do not count,
 * apart from a face's weights that are not 0. @performer may be NULL. */
void plug_report_unused (const PlugLayout *layout, const PlugFigure *figure,
    const PlugPerformer *performer, const PlugClip *samples, PlugReportFunc report,
    gpointer user_data);

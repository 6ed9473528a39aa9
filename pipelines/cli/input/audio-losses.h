/* Finding which times of an audio track are lost to damage, as the track is read. */
#pragma once

#include "common/pipeline.h"
#include "input/source.h"

typedef struct _CliLossFinder CliLossFinder;

/* Watches what leaves @head, warns of each loss, and lists it. @pipeline owns the result. */
CliLossFinder *cli_loss_finder_new (
    CliPipeline *pipeline, GstElement *head, const CliStream *stream);

/* Says that a packet is damaged, though the file around it may be whole. */
void cli_loss_finder_expect_holes (CliLossFinder *finder);

/* For the end of the track. @stated is the length that its codec's header gives, or 0. */
void cli_loss_finder_finish (CliLossFinder *finder, GstClockTime stated);

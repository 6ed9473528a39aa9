/* The elements between a take's streams and one output. */
#pragma once

#include "convert/plan.h"
#include "take/feed.h"

typedef struct {
  const CliPlan *plan;
  CliPipeline *pipeline;
  CliFeed *feed;
  guint n_threads; /* for each encoder; 0 for as many as there are cores */
} CliBuild;

/* Adds all that @output needs. Running the pipeline then fills in its bound and unit. */
gboolean cli_add_branch (const CliBuild *build, CliOutput *output, GError **error);

/* The model of a table's cells, which its encoder and decoder share. It codes the kind of each
 * cell, and the rank of each number. Text is left to its caller. */
#pragma once

#include "codec/exact/rows/cells.h"
#include "codec/exact/rows/plan.h"

typedef struct _PlugCellModel PlugCellModel;

/* A decoder gets these. An encoder gives them all but @kind, and gets that. */
typedef struct {
  PlugCellKind kind;
  gboolean is_same;
  gboolean is_number;
  gint64 rank;
  gboolean is_negative;
} PlugCellValue;

/* @coder and @plans must outlive it. */
PlugCellModel *plug_cell_model_new (
    PlugRangeCoder *coder, const PlugColumnPlan *plans, guint n_columns);
void plug_cell_model_free (PlugCellModel *model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugCellModel, plug_cell_model_free)

/* A row's cells come in order, with @place from 0. Returns FALSE for a rank that cannot be. */
gboolean plug_code_cell (PlugCellModel *model, guint place, PlugCellValue *cell);

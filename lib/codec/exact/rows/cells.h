/* A text as the encoder sees it: rows of cells. */
#pragma once

#include "base/wire.h"

/* These bound the memory. The second is also the most rows. */
#define PLUG_MAX_COLUMNS 16384
#define PLUG_MAX_CELLS (3 << 20)

typedef enum {
  PLUG_CELL_SAME, /* as the text of its column's last cell */
  PLUG_CELL_TEXT,
  PLUG_CELL_ZERO,
  PLUG_CELL_TWIN, /* a number that follows from the column's twin */
  PLUG_CELL_NUMBER,
  PLUG_N_CELL_KINDS,
} PlugCellKind;

/* Its lead is the blanks and the delimiter ahead of its body. */
typedef struct {
  gint64 rank;
  guint32 start; /* of the body, in the text */
  guint32 size;
  guint32 next;     /* the place of its column's next cell, or 0 */
  guint8 is_same;   /* its body is that of its column's last cell */
  guint8 is_number; /* its column's notation prints its body from @rank */
} PlugCell;

/* What follows its last cell, as far as @end, is blanks and the line end. */
typedef struct {
  guint32 start;
  guint32 end;
  guint32 first_cell;
  guint32 n_cells;  /* 0 if it repeats */
  guint32 distance; /* how many rows back the one is that it repeats, or 0 */
} PlugRow;

typedef struct {
  const guint8 *text;
  GArray *rows;        /* of PlugRow */
  GArray *cells;       /* of PlugCell */
  GArray *first_cells; /* the place of each column's first */
  gboolean has_comma;  /* as its decimal point */
} PlugCellTable;

/* NULL if a row has too many cells, or there are too many in all. */
PlugCellTable *plug_cell_table_new (const guint8 *text, gsize size);
void plug_cell_table_free (PlugCellTable *table);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PlugCellTable, plug_cell_table_free)

static inline PlugCell *
plug_cell_table_first (const PlugCellTable *table, guint column)
{
  return &g_array_index (
      table->cells, PlugCell, g_array_index (table->first_cells, guint32, column));
}

static inline PlugCell *
plug_cell_table_next (const PlugCellTable *table, const PlugCell *cell)
{
  return cell->next != 0 ? &g_array_index (table->cells, PlugCell, cell->next) : NULL;
}

/* NULL if @row is too short. */
static inline PlugCell *
plug_cell_table_at (const PlugCellTable *table, const PlugRow *row, guint column)
{
  return column < row->n_cells ? &g_array_index (table->cells, PlugCell, row->first_cell + column)
                               : NULL;
}

#define PLUG_FOR_CELLS(cell, table, column) \
  for (PlugCell *cell = plug_cell_table_first (table, column); (cell) != NULL; \
       (cell) = plug_cell_table_next (table, cell))

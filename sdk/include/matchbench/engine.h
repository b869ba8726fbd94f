/* The engine's C API, on which bindings for other languages rest. SPDX-License-Identifier: Apache-2.0
 *
 * Link to libmatchbench. The rules at the top of abi.h hold here too. Any number of calls may run at once.
 * A call that does not return MB_OK writes its message to `error`: MB_REFUSED is bad input. */
#ifndef MATCHBENCH_ENGINE_H
#define MATCHBENCH_ENGINE_H

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this header is also C11. */
#include "matchbench/abi.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { MB_CANCELLED = 3 };

enum { MB_ARRAY_FLAT = 1, MB_ARRAY_COLUMN_MAJOR = 2, MB_ARRAY_BYTE_SWAPPED = 4 };

/* Contiguous items, which are read in place. A flat array has one column. */
typedef struct mb_array {
  const void* data;
  size_t rows, columns;
  size_t width;  /* Of an item, in bytes. */
  uint32_t kind; /* As NumPy's: 'f', 'i', 'u', or 'S' or 'U' for text that is padded with zeros. */
  uint32_t flags;
} mb_array;

/* An array that stands in place of a file, or one column of a table that does. */
typedef struct mb_input {
  const char* name;   /* What the arguments or the experiment give as its path. */
  const char* column; /* Empty for an array that stands alone. */
  mb_array values;
  mb_array labels; /* If it has data, `values` are positions in it, and a negative one is missing. */
} mb_input;

typedef struct mb_request {
  size_t size;
  /* Those of `matchbench eval`, with "FILE" as the name of each file; or those of `matchbench run`, with
   * "EXPERIMENT". A switch has an empty value. */
  const mb_setting* arguments;
  size_t argument_count;
  const char* experiment; /* NULL, or YAML or JSON that stands in place of the file "EXPERIMENT". */
  const mb_input* inputs;
  size_t input_count;
  const mb_plugin* const* plugins; /* The caller's own, which run in its process. */
  size_t plugin_count;
  /* Each may be NULL, and is called from any thread. */
  void (*log)(uint32_t level, const char* text);
  void (*progress)(const char* label, double share, const char* pace); /* A stage's last share is 1. */
  int32_t* cancel; /* Once another thread makes it nonzero, the call soon returns MB_CANCELLED. */
} mb_request;

typedef struct mb_results mb_results;

MB_EXPORT const char* mb_version(void);

/* Writes nothing to disk but a matcher's cache. */
MB_EXPORT mb_status mb_evaluate(const mb_request* request, mb_results** results, const mb_sink* error);

/* From an output folder, or from the text of the part "results.json". */
MB_EXPORT mb_status mb_results_load(const char* folder, mb_results** results, const mb_sink* error);
MB_EXPORT mb_status mb_results_parse(mb_bytes json, mb_results** results, const mb_sink* error);

/* Writes one of these parts:
 *   "results.json"  all of the results
 *   "metrics.csv"   a table of the output folder, by its file's name; nothing if there is no such table
 *   "charts.json"   the report's charts, as data
 *   "summary"       what the command prints, and "details" for all of it
 *
 * "charts.json" is a list of charts, in which rates are fractions and lengths are pixels. Each has:
 *   name, title, size       the name of its files, its title, and its width and height
 *   kind, system, grouping  what to pick it by, such as "det", "face" and "race=*"
 *   simulated               whether it must be labelled as simulated data
 *   x, y                    `label`, `scale` (linear, log or probit), `percent`, `range` and `ticks`. With
 *                           `categories`, values count from 0, and downwards on y
 *   z                       likewise for a heat map, with its `colours` and `zero_colour`
 *   unresolved_below        the x below which nothing can be measured
 *   series                  the columns `x`, `y`, `z`, `low` and `high`; `mark`, `label`, `part`, `colour`,
 *                           `line`, `dash` and `marker`; an `offset` among categories; and `thin_below`, the
 *                           x below which errors are few
 *   key                     the entries of the key
 * A `mark` is curve, joined, dots, scatter, bars or cells. `low` and `high` are the interval of x for dots,
 * of z for cells, and otherwise of y. */
MB_EXPORT mb_status mb_results_write(const mb_results* results, const char* part, const mb_sink* out,
                                     const mb_sink* error);

/* Writes the output folder, with the report unless `report` is 0. */
MB_EXPORT mb_status mb_results_save(const mb_results* results, const char* folder, int32_t report,
                                    const mb_sink* error);

MB_EXPORT void mb_results_free(mb_results* results);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif

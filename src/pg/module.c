/* What happens when the server loads the library. */
#include "pg/compat.h"

#include "utils/guc.h"

#include "core/simd/level.h"
#include "pg/citus/citus.h"
#include "pg/storage/cache.h"
#include "pg/join/join.h"
#include "pg/planning.h"
#include "pg/run.h"
#include "pg/scan/scan.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	bb_simd_level = bb_simd_best_level();
	bb_cache_init();
	bb_planning_init();
	bb_run_init();
	bb_scan_init();
	bb_join_init();
	bb_citus_init();
	MarkGUCPrefixReserved("bitbloom");
}

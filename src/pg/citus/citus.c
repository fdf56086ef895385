/* Citus's catalog and settings. Nothing here needs its headers or its library. */
#include "pg/citus/citus.h"

#include "access/genam.h"
#include "access/stratnum.h"
#include "access/table.h"
#include "access/xact.h"
#include "catalog/pg_namespace.h"
#include "utils/fmgroids.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

static Oid
catalog_of_tables(void)
{
	return get_relname_relid("pg_dist_partition", PG_CATALOG_NAMESPACE);
}

bool
bb_citus_is_installed(void)
{
	return OidIsValid(catalog_of_tables());
}

bool
bb_citus_manages(Oid table)
{
	Oid catalog = catalog_of_tables();
	ScanKeyData key;

	if (!OidIsValid(catalog))
		return false;
	ScanKeyInit(&key, 1, BTEqualStrategyNumber, F_OIDEQ, ObjectIdGetDatum(table));

	Oid index = get_relname_relid("pg_dist_partition_logical_relid_index", PG_CATALOG_NAMESPACE);
	Relation partitions = table_open(catalog, AccessShareLock);
	SysScanDesc scan = systable_beginscan(partitions, index, true, NULL, 1, &key);
	bool found = HeapTupleIsValid(systable_getnext(scan));

	systable_endscan(scan);
	table_close(partitions, AccessShareLock);
	return found;
}

static void
turn_off(const char *setting, GucAction action)
{
	if (bb_citus_is_installed() && GetConfigOption(setting, true, false) != NULL)
		(void) set_config_option(setting, "off", PGC_SUSET, PGC_S_SESSION, action, true, 0, false);
}

void
bb_citus_keep_local(void)
{
	turn_off("citus.enable_ddl_propagation", GUC_ACTION_SAVE);
	turn_off("citus.use_citus_managed_tables", GUC_ACTION_SAVE);
}

void
bb_citus_fetch_rows(void)
{
	if (!IsInParallelMode())
		turn_off("citus.allow_aggregate_worker_combine_on_internal_types", GUC_ACTION_LOCAL);
}

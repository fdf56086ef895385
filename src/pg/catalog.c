#include "pg/catalog.h"

#include "catalog/pg_operator.h"
#include "catalog/pg_proc.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

Oid
bb_sibling_type(Oid our_function, const char *name)
{
	return GetSysCacheOid2(TYPENAMENSP, Anum_pg_type_oid, CStringGetDatum(name),
						   ObjectIdGetDatum(get_func_namespace(our_function)));
}

Oid
bb_sibling_function(Oid our_function, const char *name, int argument_count,
					const Oid *argument_types)
{
	return GetSysCacheOid3(PROCNAMEARGSNSP, Anum_pg_proc_oid, CStringGetDatum(name),
						   PointerGetDatum(buildoidvector(argument_types, argument_count)),
						   ObjectIdGetDatum(get_func_namespace(our_function)));
}

Oid
bb_operator_of(Oid our_function, const char *name)
{
	Oid *types;
	int count;

	get_func_signature(our_function, &types, &count);

	Oid found = GetSysCacheOid4(OPERNAMENSP, Anum_pg_operator_oid, CStringGetDatum(name),
								ObjectIdGetDatum(types[0]), ObjectIdGetDatum(types[1]),
								ObjectIdGetDatum(get_func_namespace(our_function)));

	return get_opcode(found) == our_function ? found : InvalidOid;
}

PGFunction
bb_function_address(Oid function)
{
	FmgrInfo info;

	fmgr_info(function, &info);
	return info.fn_addr;
}

/* The planner has called any support function already, so looking at it loads nothing new. */
PGFunction
bb_supported_function(Oid function, PGFunction support)
{
	Oid its_support = get_func_support(function);

	if (!OidIsValid(its_support) || bb_function_address(its_support) != support)
		return NULL;
	return bb_function_address(function);
}

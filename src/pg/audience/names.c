#include "pg/audience/names.h"

#include "access/htup_details.h"
#include "catalog/objectaddress.h"
#include "miscadmin.h"
#include "parser/scansup.h"
#include "storage/lmgr.h"
#include "utils/acl.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/syscache.h"

FormData_pg_class
bb_class_of(Oid relation)
{
	HeapTuple row = SearchSysCache1(RELOID, ObjectIdGetDatum(relation));
	FormData_pg_class form = {0};

	if (HeapTupleIsValid(row))
	{
		memcpy(&form, GETSTRUCT(row), CLASS_TUPLE_SIZE);
		ReleaseSysCache(row);
	}
	return form;
}

char *
bb_qualified_name(Oid relation)
{
	return quote_qualified_identifier(get_namespace_name(get_rel_namespace(relation)),
									  get_rel_name(relation));
}

char *
bb_column_name(const BbTracked *tracked, int column)
{
	return get_attname(tracked->source, tracked->columns[column].number, false);
}

char *
bb_folded_name(const char *name)
{
	return downcase_identifier(name, (int) strlen(name), false, true);
}

void
bb_lock_existing(Oid relation, LOCKMODE lock)
{
	if (lock != NoLock)
		LockRelationOid(relation, lock);
	if (!SearchSysCacheExists1(RELOID, ObjectIdGetDatum(relation)))
		ereport(ERROR, errcode(ERRCODE_UNDEFINED_TABLE),
				errmsg("relation with OID %u does not exist", relation));
}

void
bb_check_owner(Oid relation)
{
	if (!bb_owns_relation(relation))
		aclcheck_error(ACLCHECK_NOT_OWNER, get_relkind_objtype(get_rel_relkind(relation)),
					   get_rel_name(relation));
}

const char *
bb_type_hint(const BbColumn *column, bool is_key)
{
	Oid type = column->type;
	bool is_exact_text =
		(type == TEXTOID || type == VARCHAROID) && get_collation_isdeterministic(column->collation);

	if (is_key)
		return bb_is_integer_type(type) || type == UUIDOID || is_exact_text
				   ? NULL
				   : "A key is an integer, a uuid, or text with a deterministic collation. Track a "
					 "view that casts it to one of those.";
	if (column->is_measure)
		return bb_is_integer_type(type) || type == NUMERICOID
				   ? NULL
				   : "A measure is an integer or numeric. Track a view that has round(x::numeric, "
					 "2).";
	return OidIsValid(column->values->hash_proc) && OidIsValid(column->values->cmp_proc)
			   ? NULL
			   : "A tag's values must have btree and hash operator classes. Track a view that "
				 "casts "
				 "it, or that picks a field of it.";
}

int
bb_find_column(const BbTracked *tracked, const char *name, bool is_measure)
{
	for (int i = 1; i < tracked->column_count; i++)
		if (tracked->columns[i].is_measure == is_measure &&
			strcmp(bb_column_name(tracked, i), name) == 0)
			return i;
	return -1;
}
